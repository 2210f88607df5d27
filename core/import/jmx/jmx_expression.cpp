#include "core/import/jmx/jmx_expression.h"

namespace kneepoint::jmx {
namespace {

/// The index of the first `wanted` that is neither escaped nor within nested braces, or else the text's size.
qsizetype find_outside_braces(QStringView text, qsizetype from, QChar wanted) {
    for (int depth = 0; from < text.size(); ++from) {
        if (text[from] == wanted && depth <= 0) {
            return from;
        }
        depth += text[from] == '{' ? 1 : text[from] == '}' ? -1 : 0;
        from += text[from] == '\\' ? 1 : 0;
    }
    return text.size();
}

Piece reference_in(QStringView inside) {
    if (!inside.startsWith(u"__")) {
        return {Piece::Kind::Variable, inside.toString()};
    }
    const qsizetype open = inside.indexOf('(');
    const qsizetype close = inside.lastIndexOf(')');
    if (open < 0 || close < open) {
        return {Piece::Kind::Function, inside.toString()};
    }
    Piece call{Piece::Kind::Function, inside.first(open).toString()};
    const QStringView list = inside.sliced(open + 1, close - open - 1);
    for (qsizetype from = 0; from <= list.size();) {
        const qsizetype comma = find_outside_braces(list, from, ',');
        call.arguments << list.sliced(from, comma - from).toString();
        from = comma + 1;
    }
    return call;
}

} // namespace

std::vector<Piece> pieces_of(const QString& text, bool is_argument) {
    if (!is_argument && !text.contains("${")) {
        return {{Piece::Kind::Text, text}};
    }
    std::vector<Piece> pieces(1);
    for (qsizetype at = 0; at < text.size(); ++at) {
        const QChar next = at + 1 < text.size() ? text[at + 1] : QChar();
        if (text[at] != '$' || next != '{') {
            at += text[at] == '\\' && QStringView(u"$,\\").contains(next) ? 1 : 0;
            pieces.back().text += text[at];
            continue;
        }
        const qsizetype end = find_outside_braces(text, at + 2, '}');
        if (end == text.size()) {
            pieces.back().text += text.mid(at);
        } else {
            pieces.push_back(reference_in(QStringView(text).sliced(at + 2, end - at - 2)));
            pieces.emplace_back();
        }
        at = end;
    }
    std::erase_if(pieces,
                  [](const Piece& each) { return each.kind == Piece::Kind::Text && each.text.isEmpty(); });
    return pieces;
}

} // namespace kneepoint::jmx
