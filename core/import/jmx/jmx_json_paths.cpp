#include "core/import/jmx/jmx_json_paths.h"

#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

/// Matches `pattern` only outside quotes.
QRegularExpression unquoted(const char* pattern) {
    return QRegularExpression(QString(R"((?:'[^']*+'|"[^"]*+")(*SKIP)(*FAIL)|)") + pattern);
}

} // namespace

QString standard_json_path(const QString& path) {
    static const QRegularExpression needless_dot = unquoted(R"((?<!\.)\.(?=\[|$))");
    static const QRegularExpression odd_descendant =
        unquoted(R"(\.\.([\w$@:]*+[-$@:][\w$@:-]*+|\d\w*+)(?=[.\[]|$))");
    static const QRegularExpression odd_name = unquoted(R"(\.(\w*+[-$@:][\w$@:-]*+|\d\w*+)(?=[.\[]|$))");
    static const QRegularExpression pattern_test = unquoted(R"((@[\w.]*+)\s*=~\s*/([^/'\\]*+)/(?!\w))");
    QString text = path.trimmed();
    if (!text.startsWith('$')) {
        text.prepend(text.startsWith('[') ? "$" : "$.");
    }
    return text.replace("$...", "$..")
        .replace(pattern_test, R"(match(\1, '\2'))")
        .remove(needless_dot)
        .replace(odd_descendant, R"(..['\1'])")
        .replace(odd_name, R"(['\1'])");
}

std::optional<QString> json_path_from_jmes(const QString& path) {
    static const QRegularExpression segment(
        R"re(\G(?:\.?(\w+)|\.?("[^"\\]*")|\.?(\*)|\[(-?\d+|\*|-?\d*:-?\d*|)\]|\[\?\s*([\w.]+)\s*([=!<>]=|[<>])\s*(?|('[^'\\]*')|`([^`]*)`)\s*\]))re");
    const QString text = path.trimmed();
    QString result = "$";
    qsizetype end = 0;
    for (const auto& match : segment.globalMatch(text)) {
        if (match.hasCaptured(1)) {
            result += '.' + match.captured(1);
        } else if (match.hasCaptured(5)) {
            result += QString("[?@.%1 %2 %3]").arg(match.captured(5), match.captured(6), match.captured(7));
        } else {
            const QString inside = match.captured(2) + match.captured(3) + match.captured(4);
            result += '[' + (inside.isEmpty() ? "*" : inside) + ']';
        }
        end = match.capturedEnd();
    }
    return end > 0 && end == text.size() ? std::optional(result) : std::nullopt;
}

bool is_definite(const QString& path) {
    static const QRegularExpression several = unquoted(R"([*?:,]|\.\.)");
    return !path.contains(several);
}

} // namespace kneepoint::jmx
