#include "core/plan/template_syntax.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

Placeholder parse_placeholder(QString name) {
    using Kind = Placeholder::Kind;
    const auto starts_with = [&](const char* word) {
        return name.contains(':') && name.section(':', 0, 0).trimmed() == word;
    };
    const bool is_raw = starts_with("raw");
    name = is_raw ? name.section(':', 1).trimmed() : name;
    const Kind kind = starts_with("env")  ? Kind::Environment
                      : starts_with("js") ? Kind::Expression
                      : name == "filler"  ? Kind::Filler
                                          : Kind::Named;
    return {kind, name, is_raw};
}

} // namespace

std::vector<Segment> parse_template(const QString& text) {
    // An expression may hold braces, in pairs or within quotes.
    static const QRegularExpression special(
        R"re(\$\$\{|\$\{(\s*(?:raw\s*:\s*)?js\s*:((?:[^{}"'\\]++|\\.|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|\{(?2)\})*+)|[^{}]*+)\})re");
    std::vector<Segment> segments;
    qsizetype copied = 0;
    for (const auto& match : special.globalMatch(text)) {
        segments.emplace_back(text.mid(copied, match.capturedStart() - copied));
        segments.push_back(match.hasCaptured(1) ? Segment(parse_placeholder(match.captured(1).trimmed()))
                                                : Segment(QString("${")));
        copied = match.capturedEnd();
    }
    segments.emplace_back(text.mid(copied));
    return segments;
}

QRegularExpressionMatchIterator environment_values_in_script(const QString& source) {
    static const QRegularExpression value(R"(\$\{\s*env\s*:\s*(\w+)\s*\})");
    return value.globalMatch(source);
}

std::vector<Placeholder> placeholders_in(const QString& text) {
    std::vector<Placeholder> found;
    for (const Segment& segment : parse_template(text)) {
        if (const auto* placeholder = std::get_if<Placeholder>(&segment)) {
            found.push_back(*placeholder);
        }
    }
    return found;
}

bool has_placeholders(const QString& text) {
    return !placeholders_in(text).empty();
}

bool ends_in_json_string(const QString& text, bool in_string) {
    for (qsizetype i = 0; i < text.size(); ++i) {
        in_string = in_string != (text[i] == '"');
        i += text[i] == '\\' ? 1 : 0;
    }
    return in_string;
}

QString as_literal(QString text) {
    return text.replace("${", "$${");
}

} // namespace kneepoint
