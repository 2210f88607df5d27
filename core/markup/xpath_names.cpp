#include "core/markup/xpath_names.h"

#include "core/base/text_scanner.h"

#include <climits>

#include <map>
#include <vector>

namespace kneepoint {
namespace {

/// The least and the greatest number of arguments of each function and node test of XPath 1.0.
const std::map<QString, std::pair<int, int>>& xpath_arities() {
    static const std::map<QString, std::pair<int, int>> arities{{"last", {0, 0}},
                                                                {"position", {0, 0}},
                                                                {"count", {1, 1}},
                                                                {"id", {1, 1}},
                                                                {"local-name", {0, 1}},
                                                                {"namespace-uri", {0, 1}},
                                                                {"name", {0, 1}},
                                                                {"string", {0, 1}},
                                                                {"concat", {2, INT_MAX}},
                                                                {"starts-with", {2, 2}},
                                                                {"contains", {2, 2}},
                                                                {"substring-before", {2, 2}},
                                                                {"substring-after", {2, 2}},
                                                                {"substring", {2, 3}},
                                                                {"string-length", {0, 1}},
                                                                {"normalize-space", {0, 1}},
                                                                {"translate", {3, 3}},
                                                                {"boolean", {1, 1}},
                                                                {"not", {1, 1}},
                                                                {"true", {0, 0}},
                                                                {"false", {0, 0}},
                                                                {"lang", {1, 1}},
                                                                {"number", {0, 1}},
                                                                {"sum", {1, 1}},
                                                                {"floor", {1, 1}},
                                                                {"ceiling", {1, 1}},
                                                                {"round", {1, 1}},
                                                                {"node", {0, 0}},
                                                                {"text", {0, 0}},
                                                                {"comment", {0, 0}},
                                                                {"processing-instruction", {0, 1}}};
    return arities;
}

/// Tells names from operators by the rules in section 3.7 of XPath 1.0.
class XPathNameResolver : TextScanner {
public:
    using TextScanner::TextScanner;

    Result<NamespacedXPath> resolve() {
        static const QRegularExpression name(R"(([\p{L}_][-.\w\x{80}-\x{10ffff}]*)(?::(?:(?1)|\*))?)");
        static const QRegularExpression constant(R"('[^']*'|"[^"]*"|[.\d]+(?:[eE][-+]?\d+)?)");
        for (skip_spaces(); !at_end(); skip_spaces()) {
            const qsizetype start = position();
            if (const QString word = take(name); !word.isEmpty()) {
                read_name(word, start);
            } else if (!take(constant).isEmpty()) {
                follows_operand_ = true;
            } else {
                read_sign(next(), start);
            }
        }
        if (!brackets_.empty()) {
            fail_at(brackets_.back().start, QObject::tr("close the bracket that opens here"));
        }
        resolved_.path += text().mid(copied_);
        return result(resolved_, QObject::tr("an XPath"));
    }

private:
    struct Bracket {
        qsizetype start = 0;
        QString function;
        int arguments = 0;
    };

    void read_name(const QString& word, qsizetype start) {
        if (std::exchange(follows_operand_, false)) {
            return;
        }
        if (take_after_spaces(u"::")) {
            selects_elements_ = word != "attribute" && word != "namespace";
        } else if (take(u"(")) {
            if (!xpath_arities().contains(word)) {
                fail_at(start, QObject::tr("replace %1(), which is not a function of XPath 1.0").arg(word));
            }
            skip_spaces();
            brackets_.push_back({start, word, peek() == ')' ? 0 : 1});
            selects_elements_ = true;
        } else {
            read_name_test(word, start);
        }
    }

    void read_name_test(const QString& word, qsizetype start) {
        follows_operand_ = true;
        const bool has_prefix = word.contains(':');
        if (has_prefix) {
            resolved_.prefixes << word.section(':', 0, 0).toUtf8();
        }
        if (std::exchange(selects_elements_, true) && !word.endsWith('*')) {
            resolved_.path += text().mid(copied_, start - copied_);
            resolved_.path += QString(has_prefix ? "*[self::%1 or name()='%1']" : "*[name()='%1']").arg(word);
            copied_ = start + word.size();
        }
    }

    void read_sign(QChar sign, qsizetype start) {
        follows_operand_ = sign == ')' || sign == ']' || (sign == '*' && !follows_operand_);
        selects_elements_ = sign != '@';
        if (sign == '$') {
            fail_at(start, QObject::tr("write a value in place of the variable"));
        } else if (sign == '"' || sign == '\'') {
            fail_at(start, QObject::tr("close this quote"));
        } else if (sign.isNull()) {
            fail_at(start, QObject::tr("remove the null character"));
        } else if (sign == '(' || sign == '[') {
            brackets_.push_back({start});
        } else if (sign == ',' && !brackets_.empty()) {
            ++brackets_.back().arguments;
        } else if (sign == ')' || sign == ']') {
            close_bracket(start);
        }
    }

    void close_bracket(qsizetype start) {
        if (brackets_.empty()) {
            fail_at(start, QObject::tr("remove this bracket, which closes nothing"));
            return;
        }
        const Bracket& bracket = brackets_.back();
        if (const auto arity = xpath_arities().find(bracket.function); arity != xpath_arities().end()) {
            const int nearest = std::clamp(bracket.arguments, arity->second.first, arity->second.second);
            if (nearest != bracket.arguments) {
                fail_at(bracket.start, QObject::tr("change the number of arguments of %1() to %2")
                                           .arg(bracket.function)
                                           .arg(nearest));
            }
        }
        brackets_.pop_back();
    }

    NamespacedXPath resolved_;
    /// How much of the text is in `resolved_`.
    qsizetype copied_ = 0;
    std::vector<Bracket> brackets_;
    bool follows_operand_ = false;
    bool selects_elements_ = true;
};

} // namespace

Result<NamespacedXPath> resolve_xpath_names(const QString& path) {
    return XPathNameResolver(path).resolve();
}

} // namespace kneepoint
