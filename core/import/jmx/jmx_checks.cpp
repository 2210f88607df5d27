#include "core/import/jmx/jmx_checks.h"

#include "core/base/json_path.h"
#include "core/plan/text_template.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QObject>
#include <QRegularExpression>

#include <numeric>

namespace kneepoint::jmx {
namespace {

/// The bits of a Response Assertion's `test_type`.
enum Rule { Matches = 1, Contains = 2, Not = 4, Equals = 8, Substring = 16, Or = 32 };

bool is_plain_pattern(const QString& pattern) {
    static const QRegularExpression reference(R"(\$\{[\w.:-]+\})");
    static const QRegularExpression special(R"([\\^$.|?*+()\[\]{}])");
    return !QString(pattern).remove(reference).contains(special);
}

class CheckReader {
public:
    CheckReader(Values& values, Request& request)
        : values_(values), report_(values.report()), request_(request) {}

    void read(const Element& element) {
        element_ = &element;
        const QString& target = element["Sample.scope"].text;
        if (target == "variable" || target == "children" || element["SUBJECT"].text == "VAR") {
            leave_out(QObject::tr("It looks at a variable or a sub-sample, not at the response."));
        } else if (element.type == "RegexExtractor") {
            read_regex_extractor();
        } else if (element.type == "BoundaryExtractor") {
            read_boundary_extractor();
        } else if (element.type == "JSONPostProcessor") {
            read_json_extractors();
        } else if (element.type == "JSONPathExtractor") {
            add_extractor(element["VAR"].text, Extractor::Kind::Json, fixed("JSONPATH"), "1",
                          fixed("DEFAULT"));
        } else if (element.type == "JSONPathAssertion") {
            read_json_assertion();
        } else {
            read_response_assertion();
        }
    }

    void finish() {
        if (statuses_ && !ignores_status_) {
            std::erase_if(*statuses_, [](int status) { return status >= 400; });
        }
        if (statuses_ && statuses_->empty()) {
            report_.unsupported(*on_status_, QObject::tr("No status could pass it, so it is left out. In "
                                                         "JMeter, one from 400 up needs \"Ignore Status\"."));
        } else if (statuses_) {
            request_.expect.status = *statuses_;
        }
    }

private:
    void leave_out(const QString& why) {
        report_.unsupported(*element_, QObject::tr("It is left out. %1").arg(why));
    }
    bool is_set(const char* key) { return values_.flag(*element_, (*element_)[key]); }
    std::optional<QString> fixed(const QString& key) {
        return values_.plain(*element_, (*element_)[key].text);
    }

    void add_extractor(const QString& name, Extractor::Kind kind, const std::optional<QString>& expression,
                       const std::optional<QString>& match, const std::optional<QString>& fallback) {
        // In JMeter an extractor that finds nothing does not fail, so it always gets a default.
        const Extractor extractor{variable_name(name), kind, expression.value_or(""), fallback.value_or("")};
        const QString number = match.value_or("?").trimmed();
        if (!expression) {
            leave_out(QObject::tr("Its expression holds a value that is found during the run."));
        } else if (!number.isEmpty() && number != "0" && number != "1") {
            leave_out(QObject::tr("Only the first match can be taken."));
        } else if (const auto checked = check_extractor(extractor); !checked) {
            leave_out(checked.error().message);
        } else if (!extracted_.contains(extractor.name)) {
            if (number != "1" && kind == Extractor::Kind::Regex) {
                report_.note(*element_, QObject::tr("It takes the first match, not a random one."));
            }
            extracted_.insert(extractor.name);
            values_.known.insert(extractor.name);
            request_.extract.push_back(extractor);
        }
    }

    void read_regex_extractor() {
        static const QRegularExpression whole_header(
            R"(^\^?([\w-]+):(?: |\\s)[*+?]?\((?:\.|\\S|\[\^(?:\\[rn])+\])[*+](?:\)(?:\$|\\[rn])*|\?\)(?:\$|\\[rn])+)$)");
        const QString field = fixed("RegexExtractor.useHeaders").value_or("?").toLower();
        const QString shape = fixed("RegexExtractor.template").value_or("").trimmed();
        const auto pattern = fixed("RegexExtractor.regex");
        const auto header = whole_header.match(pattern.value_or(""));
        const auto add = [&](Extractor::Kind kind, const std::optional<QString>& expression) {
            add_extractor((*element_)["RegexExtractor.refname"].text, kind, expression,
                          fixed("RegexExtractor.match_number"), fixed("RegexExtractor.default"));
        };
        if (shape != "$1$" && shape != "$0$") {
            leave_out(QObject::tr("Its template must be $1$ or $0$."));
        } else if (field == "true" && header.hasMatch() && shape == "$1$") {
            add(Extractor::Kind::Header, header.captured(1));
        } else if (!field.isEmpty() && field != "false") {
            leave_out(QObject::tr("Only the body can be searched, or the whole value of a header taken."));
        } else {
            add(Extractor::Kind::Regex, pattern && shape == "$0$" ? '(' + *pattern + ')' : pattern);
        }
    }

    void read_boundary_extractor() {
        const auto left = fixed("BoundaryExtractor.lboundary");
        const auto right = fixed("BoundaryExtractor.rboundary");
        if (const QString& field = (*element_)["BoundaryExtractor.useHeaders"].text;
            !field.isEmpty() && field != "false") {
            leave_out(QObject::tr("Only the body can be searched."));
            return;
        }
        std::optional<QString> pattern;
        if (left && right) {
            pattern = "(?s)" + QRegularExpression::escape(*left) + (right->isEmpty() ? "(.*)" : "(.*?)") +
                      QRegularExpression::escape(*right);
        }
        add_extractor((*element_)["BoundaryExtractor.refname"].text, Extractor::Kind::Regex, pattern,
                      fixed("BoundaryExtractor.match_number"), fixed("BoundaryExtractor.default"));
    }

    void read_json_extractors() {
        const auto list = [&](const char* key) {
            return (*element_)[QString("JSONPostProcessor.") + key].text.split(';');
        };
        const QStringList names = names_set_by(*element_);
        const QStringList paths = list("jsonPathExprs");
        const QStringList matches = list("match_numbers");
        const QStringList fallbacks = list("defaultValues");
        report_.spend(paths.size() + matches.size() + fallbacks.size());
        for (qsizetype i = 0; i < names.size() && !report_.fault(); ++i) {
            add_extractor(names[i], Extractor::Kind::Json, values_.plain(*element_, paths.value(i)),
                          values_.plain(*element_, matches.value(i)),
                          values_.plain(*element_, fallbacks.value(i)));
        }
    }

    void read_json_assertion() {
        const QString path = fixed("JSON_PATH").value_or("*").trimmed();
        const QString wanted = values_.text(*element_, (*element_)["EXPECTED_VALUE"].text, Place::Verbatim);
        const bool is_pattern = !element_->properties.has("ISREGEX") || is_set("ISREGEX");
        if (const auto parsed = JsonPath::parse(path); !parsed) {
            leave_out(parsed.error().message);
        } else if (is_set("INVERT")) {
            leave_out(QObject::tr("A JSON check cannot be inverted."));
        } else if (!is_set("JSONVALIDATION")) {
            // An extractor with no default fails the step where there is no value.
            QString name = QString("required_%1").arg(request_.extract.size() + 1);
            while (extracted_.contains(name)) {
                name += '_';
            }
            extracted_.insert(name);
            request_.extract.push_back({name, Extractor::Kind::Json, path});
        } else if (is_set("EXPECT_NULL")) {
            request_.expect.json.emplace_back(path, "null");
        } else if (is_pattern && !is_plain_pattern(QString(wanted).remove('.'))) {
            leave_out(QObject::tr("A JSON value can be compared with text, not with a regular expression."));
        } else {
            const QJsonValue quoted = QJsonDocument::fromJson('[' + wanted.toUtf8() + ']')[0];
            request_.expect.json.emplace_back(path,
                                              !is_pattern && quoted.isString() ? quoted.toString() : wanted);
        }
    }

    /// Combines all of an assertion's tests into one regular expression, which matches whatever passes.
    std::optional<QString> as_one_pattern(const QStringList& tests, int rule) {
        QStringList conditions;
        for (const QString& test : tests) {
            const auto text = values_.plain(*element_, test);
            if (!text) {
                leave_out(QObject::tr("Its pattern holds a value that is found during the run."));
                return std::nullopt;
            }
            const QString core =
                "(?:" + ((rule & (Equals | Substring)) != 0 ? QRegularExpression::escape(*text) : *text) +
                ')';
            const bool is_whole = (rule & (Matches | Equals)) != 0;
            if (tests.size() == 1 && !is_whole && (rule & Not) == 0) {
                conditions << core.mid(3).chopped(1);
            } else {
                conditions << ((rule & Not) != 0 ? "\\A(?!" : "\\A(?=") +
                                  (is_whole ? core + "\\z" : "[\\s\\S]*?" + core) + ')';
            }
        }
        const QString pattern = conditions.join((rule & Or) != 0 ? "|" : "");
        if (const QRegularExpression compiled(pattern); !compiled.isValid()) {
            leave_out(
                QObject::tr("Its pattern is not a regular expression: %1.").arg(compiled.errorString()));
            return std::nullopt;
        }
        return pattern;
    }

    std::vector<int>& statuses() {
        if (!statuses_) {
            statuses_.emplace(400);
            std::iota(statuses_->begin(), statuses_->end(), 200);
        }
        on_status_ = element_;
        return *statuses_;
    }

    void read_response_assertion() {
        const QString& field = (*element_)["Assertion.test_field"].text;
        const int rule = (*element_)["Assertion.test_type"].text.toInt();
        QStringList tests;
        // The misspelling is JMeter's.
        for (const Property& test : (*element_)["Asserion.test_strings"].items) {
            tests << test.text;
        }
        report_.spend(tests.size());
        if (is_set("Assertion.assume_success")) {
            ignores_status_ = true;
            statuses();
        }
        const bool each_is_text = (rule & Substring) != 0 ||
                                  ((rule & Contains) != 0 && std::ranges::all_of(tests, is_plain_pattern));
        if (tests.isEmpty()) {
            return;
        }
        if (field == "Assertion.response_code") {
            if (const auto pattern = as_one_pattern(tests, rule);
                pattern && report_.spend(2000 + 10 * pattern->size())) {
                // A pattern that backtracks without end must not hold up the import.
                const QRegularExpression passes("(*LIMIT_MATCH=1000)" + *pattern);
                std::erase_if(statuses(),
                              [&](int status) { return !QString::number(status).contains(passes); });
            }
        } else if (field != "Assertion.response_data") {
            leave_out(QObject::tr("Only the body and the status can be checked."));
        } else if (each_is_text && ((rule & Or) == 0 || tests.size() == 1)) {
            for (const QString& test : tests) {
                ((rule & Not) != 0 ? request_.expect.lacks : request_.expect.contains)
                    << values_.text(*element_, test, Place::Verbatim);
            }
        } else if (const auto pattern = as_one_pattern(tests, rule)) {
            request_.expect.matches << *pattern;
        }
    }

    Values& values_;
    Report& report_;
    Request& request_;
    const Element* element_ = nullptr;
    QSet<QString> extracted_;
    /// The statuses that pass every assertion so far.
    std::optional<std::vector<int>> statuses_;
    const Element* on_status_ = nullptr;
    bool ignores_status_ = false;
};

} // namespace

QStringList names_set_by(const Element& extractor) {
    QStringList names = extractor["JSONPostProcessor.referenceNames"].text.split(';');
    names << extractor["RegexExtractor.refname"].text << extractor["BoundaryExtractor.refname"].text
          << extractor["VAR"].text;
    names.removeAll(QString());
    return names;
}

void add_checks(const InScope& scope, Values& values, Request& request) {
    CheckReader reader(values, request);
    // Extractors run before assertions, which may use their values.
    for (const bool assertions : {false, true}) {
        for (const Element* element : scope) {
            if (element->role == Role::Check && element->type.endsWith("Assertion") == assertions &&
                values.report().spend(200)) {
                reader.read(*element);
            }
        }
    }
    reader.finish();
}

} // namespace kneepoint::jmx
