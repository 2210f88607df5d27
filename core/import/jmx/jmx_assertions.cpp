#include "core/import/jmx/jmx_assertions.h"

#include "core/import/jmx/jmx_extractors.h"
#include "core/import/jmx/jmx_json_paths.h"
#include "core/plan/script_syntax.h"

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

class AssertionReader {
public:
    AssertionReader(Values& values, Request& request)
        : values_(values), report_(values.report()), request_(request) {}

    void read(const Element& element) {
        element_ = &element;
        const QString& type = element.type;
        note_lost_sub_samples(element, request_, report_);
        if (element["Sample.scope"].text == "children") {
            leave_out(QObject::tr("It looks only at sub-samples."));
        } else if (type == "ResponseAssertion") {
            read_response();
        } else if (type == "DurationAssertion") {
            read_duration();
        } else if (type == "SizeAssertion") {
            read_size();
        } else if (type == "MD5HexAssertion") {
            require("hash(\"md5\", response.body) === " + js_text(term("MD5HexAssertion.size")) +
                    ".toLowerCase()");
        } else if (type.startsWith("XPath")) {
            read_xpath();
        } else {
            read_json();
        }
    }

    std::vector<Node> finish() {
        if (statuses_ && !ignores_status_) {
            std::erase_if(*statuses_, [](int status) { return status >= 400; });
        }
        if (statuses_ && statuses_->empty()) {
            report_.unsupported(*on_status_, QObject::tr("No status could pass it, so it is left out. In "
                                                         "JMeter, one from 400 up needs \"Ignore Status\"."));
        } else if (statuses_) {
            request_.expect.status = *statuses_;
        }
        return scripts_;
    }

private:
    void leave_out(const QString& why) {
        report_.unsupported(*element_, QObject::tr("It is left out. %1").arg(why));
    }
    const QString& raw(const char* key) const { return (*element_)[key].text; }
    bool is_set(const char* key) { return values_.flag(*element_, (*element_)[key]); }
    Term term(const char* key) { return values_.term(*element_, raw(key)); }

    void require(const QString& condition) {
        const QString reason = QObject::tr("The assertion \"%1\" does not hold.").arg(element_->name);
        scripts_.push_back(
            {Script{"if (!(" + condition + ")) fail(" + js_string(reason) + ");"}, element_->name});
    }

    /// Has the request extract a value for a script, and returns that value. Nothing if it is left out.
    std::optional<QString> extracted(Extractor extractor) {
        extractor.name = values_.give(QString("checked_%1").arg(request_.extract.size() + 1));
        if (const auto checked = check_extractor(extractor); !checked) {
            leave_out(checked.error().message);
            return std::nullopt;
        }
        if (const QString subject = subject_variable(*element_);
            values_.is_given(subject) && extractor.source.isEmpty()) {
            extractor.source = variable_name(subject);
        }
        request_.extract.push_back(extractor);
        return variable_term(extractor.name).script;
    }

    std::optional<QString> all_matches(Extractor::Kind kind, const QString& expression) {
        return extracted({.kind = kind,
                          .expression = expression,
                          .fallback = Value::List(),
                          .match = Extractor::Match::All});
    }

    void read_duration() {
        const auto most_ms = values_.number(*element_, raw("DurationAssertion.duration"), 0);
        if (!most_ms) {
            require("response.time_ms <= " + js_number(term("DurationAssertion.duration")));
        } else if (*most_ms > 0) {
            request_.expect.max_ms = std::min(*most_ms, request_.expect.max_ms.value_or(*most_ms));
        }
    }

    /// JavaScript for the part of the response that is checked. Nothing if it is left out.
    std::optional<QString> subject(const QString& field) {
        if (const QString variable = subject_variable(*element_); !variable.isEmpty()) {
            return js_text(values_.variable(*element_, variable));
        }
        if (field == "response_data" || field == "response_code") {
            return field == "response_data" ? "response.body" : "String(response.status)";
        }
        if (field == "response_headers" || field == "response_message") {
            return extracted({.kind = Extractor::Kind::Regex,
                              .expression = field == "response_headers" ? "(?s).+" : R"(\A\S+ \d+ (.*))",
                              .fallback = "",
                              .header = all_headers});
        }
        static const QHash<QString, QString> parts{{"sample_label", "request.url"},
                                                   {"request_headers", "request.headers"},
                                                   {"request_data", "request.body"}};
        if (parts.contains(field)) {
            return extracted({.kind = Extractor::Kind::Regex,
                              .expression = "(?s).+",
                              .fallback = "",
                              .source = parts[field]});
        }
        leave_out(QObject::tr("The text of a document, such as a PDF, cannot be checked."));
        return std::nullopt;
    }

    void read_size() {
        const QString sign = QStringList{"===", "===", "!==", ">", "<", ">=", "<="}.value(
            raw("SizeAssertion.operator").toInt(), "===");
        const QString field = raw("Assertion.test_field").section('.', -1);
        const bool is_whole = field.isEmpty() || field == "response_network_size";
        const auto text = subject(is_whole ? "response_data" : field);
        if (!text) {
            return;
        }
        const auto head =
            is_whole && subject_variable(*element_).isEmpty() ? subject("response_headers") : std::nullopt;
        if (head) {
            report_.note(*element_,
                         QObject::tr("It counts the headers and the body as they are after decompression."));
        }
        // On the wire, each line of the head ends with two bytes, and an empty line follows.
        require("unescape(encodeURIComponent(" + *text + ")).length" +
                (head ? QString(" + %1.length + %1.split(\"\\n\").length + 1").arg(*head) : QString()) + ' ' +
                sign + ' ' + js_number(term("SizeAssertion.size")));
    }

    void read_xpath() {
        const auto path = values_.plain(*element_, raw("XPath.xpath"));
        if (!path) {
            leave_out(QObject::tr("Its expression holds a value that is found during the run."));
            return;
        }
        const QString test = "boolean(" + without_prefixes(*path, raw("XPath.namespaces")) + ')';
        if (const auto checked = check_extractor({"test", Extractor::Kind::XPath, test}); !checked) {
            leave_out(checked.error().message);
        } else if (subject_variable(*element_).isEmpty()) {
            request_.expect.xpath.emplace_back(test, is_set("XPath.negate") ? "false" : "true");
        } else if (const auto found = all_matches(Extractor::Kind::XPath, test)) {
            require("String(" + *found + ") " + (is_set("XPath.negate") ? "!==" : "===") + " \"true\"");
        }
    }

    /// JavaScript that tests `text` as a Response Assertion with this rule does, before any `Not`.
    static std::optional<QString> js_test(const QString& text, const Term& test, int rule) {
        if ((rule & (Equals | Substring)) != 0) {
            return (rule & Equals) != 0 ? text + " === " + js_text(test)
                                        : text + ".includes(" + js_text(test) + ')';
        }
        static const QRegularExpression options(R"(\A\(\?([ims]+)\))");
        static const QRegularExpression foreign(R"(\(\?[^:=!]|\\[AZzQ])");
        static const QRegularExpression any_letter(R"((?:\\.|\[(?:[^\]\\]|\\.)*\])(*SKIP)(*FAIL)|\.)");
        QString flags = options.match(test.value.value_or("")).captured(1);
        QString fixed = test.value.value_or("").remove(options);
        if (fixed.contains(foreign) || !fault_in_script_pattern(fixed).isEmpty() ||
            !QRegularExpression(fixed).isValid()) {
            return std::nullopt;
        }
        const Term pattern =
            !test.value ? test : text_term(flags.contains('s') ? fixed.replace(any_letter, "[^]") : fixed);
        return "new RegExp(" +
               js_text((rule & Matches) != 0 ? joined({text_term("^(?:"), pattern, text_term(")$")})
                                             : pattern) +
               ", " + js_string(flags.remove('s')) + ").test(" + text + ')';
    }

    void leave_out_pattern() {
        leave_out(QObject::tr("Its pattern is not a regular expression that a script can use."));
    }

    void read_json() {
        const bool is_jmes = element_->type == "JMESPathAssertion";
        const auto written = values_.plain(*element_, raw(is_jmes ? "JMES_PATH" : "JSON_PATH"));
        const auto path = !written  ? std::nullopt
                          : is_jmes ? json_path_from_jmes(*written)
                                    : standard_json_path(*written);
        if (!path) {
            leave_out(QObject::tr(
                "Its path holds a value that is found during the run, or is not a simple JMESPath."));
            return;
        }
        if (const auto checked = check_extractor({"test", Extractor::Kind::Json, *path}); !checked) {
            leave_out(checked.error().message);
            return;
        }
        const bool compares = is_set("JSONVALIDATION");
        const bool is_null = is_set("EXPECT_NULL");
        const bool is_pattern = !is_null && (!element_->properties.has("ISREGEX") || is_set("ISREGEX"));
        const bool is_inverted = is_set("INVERT");
        const bool fits_expect = !is_inverted && subject_variable(*element_).isEmpty();
        if (fits_expect && !compares) {
            request_.expect.has << *path;
        } else if (fits_expect &&
                   (!is_pattern || is_plain_pattern(QString(raw("EXPECTED_VALUE")).remove('.')))) {
            const QString wanted =
                is_null ? "null" : values_.text(*element_, raw("EXPECTED_VALUE"), Place::Verbatim);
            const QJsonValue quoted = QJsonDocument::fromJson('[' + wanted.toUtf8() + ']')[0];
            request_.expect.json.emplace_back(*path,
                                              !is_pattern && quoted.isString() ? quoted.toString() : wanted);
        } else if (const auto test =
                       !compares ? "true"
                                 : js_test("text", is_null ? text_term("null") : term("EXPECTED_VALUE"),
                                           is_pattern ? Matches : Equals);
                   !test) {
            leave_out_pattern();
        } else if (const auto found = all_matches(Extractor::Kind::Json, *path)) {
            require((is_inverted ? "!" : "") + *found +
                    (compares ? ".flat().map(each => typeof each === \"string\" ? each : "
                                "JSON.stringify(each)).some(text => " +
                                    *test + ')'
                              : ".length"));
        }
    }

    /// Combines all of an assertion's tests into one regular expression, which matches whatever passes.
    std::optional<QString> as_one_pattern(const QStringList& tests, int rule) {
        QStringList conditions;
        for (const QString& text : tests) {
            const QString core =
                "(?:" + ((rule & (Equals | Substring)) != 0 ? QRegularExpression::escape(text) : text) + ')';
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

    void add_script_for(const QString& field, const QStringList& tests, int rule) {
        const auto text = subject(field);
        if (!text) {
            return;
        }
        QStringList conditions;
        for (const QString& test : tests) {
            const auto condition = js_test(*text, values_.term(*element_, test), rule);
            if (!condition) {
                leave_out_pattern();
                return;
            }
            conditions << ((rule & Not) != 0 ? "!(" + *condition + ')' : *condition);
        }
        require(conditions.join((rule & Or) != 0 ? " || " : " && "));
    }

    void read_response() {
        const QString field = raw("Assertion.test_field").section('.', -1);
        const int rule = raw("Assertion.test_type").toInt();
        QStringList tests;
        QStringList fixed_tests;
        // The misspelling is JMeter's.
        for (const Property& test : (*element_)["Asserion.test_strings"].items) {
            tests << test.text;
            if (const auto fixed = values_.plain(*element_, test.text)) {
                fixed_tests << *fixed;
            }
        }
        if (is_set("Assertion.assume_success")) {
            ignores_status_ = true;
            statuses();
        }
        if (tests.isEmpty()) {
            return;
        }
        const bool is_fixed = fixed_tests.size() == tests.size();
        const bool is_body = field == "response_data" && subject_variable(*element_).isEmpty();
        const bool is_status = field == "response_code" && subject_variable(*element_).isEmpty();
        const bool each_is_text =
            (rule & Substring) != 0 ||
            ((rule & Contains) != 0 && std::ranges::all_of(is_fixed ? fixed_tests : tests, is_plain_pattern));
        if (is_body && each_is_text && ((rule & Or) == 0 || tests.size() == 1)) {
            for (const QString& test : tests) {
                ((rule & Not) != 0 ? request_.expect.lacks : request_.expect.contains)
                    << values_.text(*element_, test, Place::Verbatim);
            }
        } else if (!is_fixed || (!is_body && !is_status)) {
            add_script_for(field, tests, rule);
        } else if (const auto pattern = as_one_pattern(fixed_tests, rule); pattern && is_body) {
            request_.expect.matches << *pattern;
        } else if (pattern && report_.spend(2000 + 10 * pattern->size())) {
            // A pattern that backtracks without end must not hold up the import.
            const QRegularExpression passes("(*LIMIT_MATCH=1000)" + *pattern);
            std::erase_if(statuses(), [&](int status) { return !QString::number(status).contains(passes); });
        }
    }

    Values& values_;
    Report& report_;
    Request& request_;
    const Element* element_ = nullptr;
    std::vector<Node> scripts_;
    /// The statuses that pass every assertion so far.
    std::optional<std::vector<int>> statuses_;
    const Element* on_status_ = nullptr;
    bool ignores_status_ = false;
};

} // namespace

std::vector<Node> add_assertions(const Elements& elements, Values& values, Request& request) {
    AssertionReader reader(values, request);
    for (const Element* element : elements) {
        if (element->role == Role::Assertion && values.report().spend(200)) {
            reader.read(*element);
        }
    }
    return reader.finish();
}

} // namespace kneepoint::jmx
