#include "core/import/jmx/jmx_json_paths.h"

#include <QRegularExpression>

#include <deque>

namespace kneepoint::jmx {
namespace {

/// Matches `pattern` only outside quotes.
QRegularExpression unquoted(const char* pattern) {
    return QRegularExpression(QString(R"((?:'[^']*+'|"[^"]*+")(*SKIP)(*FAIL)|)") + pattern);
}

/// Stands for a value of the run in a path.
constexpr QChar value_mark(0xFFFC);

/// Text in which each `value_mark` is the next of `values`.
Term with_values(const QString& text, std::deque<Term>& values) {
    std::vector<Term> parts;
    for (const QString& part : text.split(value_mark)) {
        if (!parts.empty() && !values.empty()) {
            parts.push_back(values.front());
            values.pop_front();
        }
        parts.push_back(text_term(part));
    }
    std::erase_if(parts, [](const Term& each) { return each.value == ""; });
    return joined(parts);
}

} // namespace

std::optional<QString> js_json_path(const std::vector<Term>& path, const QString& json) {
    static const QRegularExpression segment(
        R"re(\G(?:(?|\.([\w\x{FFFC}]+)|\['([^'\\]*)'\]|\[([\d\x{FFFC}]+)\])|(\.\*|\[\*\])|(\.(?=[.\[]))\.?+(\w*)|\[\?\(\s*@((?:\.\w+)*)\s*([=!<>]=|[<>])\s*(?:(?|'([^'\\]*)'|"([^"\\]*)")|([-\w.\x{FFFC}]+))\s*\)\]))re");
    QString text;
    std::deque<Term> values;
    for (const Term& term : path) {
        text += term.value.value_or(value_mark);
        values.insert(values.end(), term.value ? 0 : 1, term);
    }
    text = standard_json_path(text).mid(1);
    const QString members = R"((each && typeof each === "object" ? Object.values(each) : []))";
    QString script =
        "(text => { try { return [JSON.parse(text)]; } catch (fault) { return []; } })(" + json + ')';
    const auto add_name = [&](const QString& name) {
        script += ".map(each => each?.[" + js_text(with_values(name, values)) +
                  "]).filter(each => each !== undefined)";
    };
    qsizetype end = 0;
    for (const auto& match : segment.globalMatch(text)) {
        end = match.capturedEnd();
        if (match.hasCaptured(1)) {
            add_name(match.captured(1));
        } else if (match.hasCaptured(3)) {
            script +=
                ".flatMap(function below(each) { return [each].concat(" + members + ".flatMap(below)); })";
            if (match.capturedLength(4) > 0) {
                add_name(match.captured(4));
            }
        } else if (match.hasCaptured(2)) {
            script += ".flatMap(each => " + members + ')';
        } else {
            QString subject = "each";
            for (const QString& name : match.captured(5).split('.', Qt::SkipEmptyParts)) {
                subject += "?.[" + js_string(name) + ']';
            }
            const Term wanted = with_values(match.captured(7) + match.captured(8), values);
            const bool is_equality = match.captured(6) == "==" || match.captured(6) == "!=";
            // JMeter's library tests the items of a list, and an object itself. After "..", the items come
            // anyway.
            script += (text.left(match.capturedStart()).endsWith("..") ? "" : ".flat()") +
                      QString(".filter(each => ") + (is_equality ? "String(" + subject + ')' : subject) +
                      ' ' + match.captured(6) + ' ' + (is_equality ? js_text(wanted) : js_number(wanted)) +
                      ')';
        }
    }
    return end == text.size() && values.empty() && std::ranges::all_of(path, &Term::is_whole)
               ? std::optional(script)
               : std::nullopt;
}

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
