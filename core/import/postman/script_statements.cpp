#include "core/import/postman/script_statements.h"

#include <QRegularExpression>

namespace kneepoint::postman {

QStringList statements_in(const QString& source) {
    static const QRegularExpression token(
        R"re((//[^\n]*+|/\*(?s:.*?)(?:\*/|$))|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)re"
        R"re(|(?<=[(,=])\s*+/(?![/*])(?:[^/\\\n]++|\\.)++/|(\n\s*+(?:(?=\.|\{|else\b|\+|&&|\|\|)())?)|[\w$]++|.)re");
    QStringList statements;
    QString open;
    int depth = 0;
    const auto finish = [&] {
        if (const QString statement = std::exchange(open, {}).trimmed(); !statement.isEmpty()) {
            statements << statement;
        }
    };
    for (const auto& match : token.globalMatch(source)) {
        const QStringView text = match.capturedView();
        if (match.hasCaptured(1)) {
            continue;
        }
        const QStringView so_far = QStringView(open).trimmed();
        const bool goes_on =
            match.hasCaptured(3) || (!so_far.isEmpty() && QStringView(u"=+,&|.").contains(so_far.last()));
        if (depth == 0 && (text == u";" || (match.hasCaptured(2) && !goes_on))) {
            finish();
        } else {
            // Inner line breaks stay, since they may end the statements of a block.
            open += match.hasCaptured(2) ? QStringView(goes_on ? u"" : u"\n") : text;
        }
        if (text.size() == 1) {
            depth = std::max(0, depth + (QStringView(u"([{").contains(text)   ? 1
                                         : QStringView(u")]}").contains(text) ? -1
                                                                              : 0));
        }
    }
    finish();
    return statements;
}

} // namespace kneepoint::postman
