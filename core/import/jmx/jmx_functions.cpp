#include "core/import/jmx/jmx_functions.h"

#include "core/base/files.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_formula.h"
#include "core/import/jmx/jmx_times.h"

#include <QDate>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

/// One call of a function. Each method gives nothing for a call that cannot be carried over.
class FunctionCall {
public:
    using Outcome = std::optional<Term>;

    FunctionCall(const Element& element, const Piece& call, Values& values)
        : element_(element), name_(call.text.trimmed()), raw_(call.arguments), values_(values) {}

    Outcome evaluate() {
        using Method = Outcome (FunctionCall::*)();
        /// `result` is the argument that may name a variable for the result.
        struct Function {
            Method method = nullptr;
            qsizetype result = -1;
        };
        using Call = FunctionCall;
        static const QHash<QString, Function> functions{
            {"__P", {&Call::property}},
            {"__property", {&Call::property, 1}},
            {"__setProperty", {&Call::set_property}},
            {"__isPropDefined", {&Call::has_property}},
            {"__isVarDefined", {&Call::has_variable}},
            {"__env", {&Call::environment, 1}},
            {"__V", {&Call::variable}},
            {"__eval", {&Call::evaluated}},
            {"__split", {&Call::split}},
            {"__UUID", {&Call::uuid}},
            {"__threadNum", {&Call::thread_number}},
            {"__threadGroupName", {&Call::group_name}},
            {"__iterationNum", {&Call::pass_number}},
            {"__counter", {&Call::counter, 1}},
            {"__Random", {&Call::random_number, 2}},
            {"__RandomString", {&Call::random_text, 2}},
            {"__RandomDate", {&Call::random_date, 4}},
            {"__chooseRandom", {&Call::random_choice}},
            {"__RandomFromMultipleVars", {&Call::random_variable, 1}},
            {"__time", {&Call::time, 1}},
            {"__timeShift", {&Call::shifted_time, 4}},
            {"__intSum", {&Call::sum}},
            {"__longSum", {&Call::sum}},
            {"__digest", {&Call::digest, 4}},
            {"__changeCase", {&Call::changed_case, 2}},
            {"__FileToString", {&Call::file_text, 2}},
            {"__jexl", {&Call::formula, 1}},
            {"__jexl2", {&Call::formula, 1}},
            {"__jexl3", {&Call::formula, 1}},
            {"__groovy", {&Call::formula, 1}},
            {"__javaScript", {&Call::formula, 1}},
            {"__BeanShell", {&Call::formula, 1}},
            {"__log", {&Call::logged}},
            {"__logn", {&Call::logged}}};
        const Function function = functions.value(name_, {&Call::text_function});
        const Outcome outcome = (this->*function.method)();
        return outcome ? stored(*outcome, function.result) : outcome;
    }

    bool is_whole() const { return is_whole_; }

private:
    std::vector<Term> parts(qsizetype index) {
        std::vector<Term> all = values_.terms(element_, raw_.value(index), true);
        is_whole_ = is_whole_ && std::ranges::all_of(all, &Term::is_whole);
        return all;
    }
    Term argument(qsizetype index) { return joined(parts(index)); }
    QString word(qsizetype index) { return argument(index).value.value_or(unknown_mark).trimmed(); }

    Outcome stored(const Term& term, qsizetype index) {
        const QString name = word(index);
        if (name.isEmpty() || name == unknown_mark) {
            return name.isEmpty() ? Outcome(term) : std::nullopt;
        }
        const Term variable = values_.assign(name, term);
        return term.value ? term : variable;
    }

    Outcome property() {
        const QString name = word(0);
        if (name == unknown_mark) {
            return std::nullopt;
        }
        const qsizetype place = name_ == "__P" ? 1 : 2;
        const bool has_default = raw_.size() > place && !values_.has_property(name);
        if (auto value =
                values_.property(element_, name, has_default ? Outcome(argument(place)) : std::nullopt)) {
            return value;
        }
        values_.report().unsupported(
            element_,
            QObject::tr(
                "This property has no value, so __P gives 1 and __property its name, as in JMeter. Import "
                "again with --var NAME=VALUE."),
            name);
        return text_term(name_ == "__P" ? "1" : name);
    }

    Outcome set_property() {
        const QString name = word(0);
        if (name == unknown_mark || word(2).toLower() == "true") {
            return std::nullopt;
        }
        values_.assign_property(name, argument(1));
        return text_term("");
    }

    Outcome has_property() {
        const auto value = values_.property(element_, word(0), {});
        return value && !value->value ? std::nullopt : Outcome(flag_term(value.has_value()));
    }

    Outcome has_variable() {
        const QString name = word(0);
        return name == unknown_mark
                   ? std::nullopt
                   : Outcome(
                         script_term('(' + variable_or_null(element_, name, values_).script + " !== null)",
                                     Term::Type::Flag));
    }

    Outcome environment() {
        static const QRegularExpression allowed(R"(\A\w+\z)");
        const QString name = word(0);
        if (!name.contains(allowed)) {
            return std::nullopt;
        }
        if (!raw_.value(2).isEmpty() && !qEnvironmentVariableIsSet(qPrintable(name))) {
            values_.report().note(
                element_,
                QObject::tr("This environment variable is not set now, so the plan has its default."), name);
            return argument(2);
        }
        return Term{std::nullopt, "env:" + name, "\"${env:" + name + "}\"", Term::Type::Text};
    }

    Outcome variable() {
        const std::vector<Term> name = parts(0);
        const auto known = joined(name).value;
        if (raw_.size() > 1 && known) {
            return script_term('(' + variable_or_null(element_, *known, values_).script + " ?? " +
                                   js_text(argument(1)) + ')',
                               Term::Type::Text);
        }
        return raw_.size() > 1 ? std::nullopt : Outcome(values_.variable(element_, name));
    }

    Outcome evaluated() {
        const Term text = argument(0);
        if (text.value) {
            return values_.term(element_, *text.value);
        }
        return script_term(
            js_text(text) +
                R"(.replace(/\x24\x7b(.+?)\x7d/g, (whole, name) => name.startsWith("__") ? fail("__eval cannot call " + name) : vars[name] ?? whole))",
            Term::Type::Text);
    }

    Outcome split() {
        const QString name = word(1);
        const Term separator = argument(2);
        if (name.isEmpty() || name == unknown_mark) {
            return std::nullopt;
        }
        const Term whole = values_.assign(name, argument(0));
        values_.assign(list_name(name),
                       script_term(js_text(whole) + ".split(" +
                                       (separator.value == "" ? "\",\"" : js_text(separator)) +
                                       ").map(each => each || \"?\")",
                                   Term::Type::Any));
        values_.assign(name + "_n",
                       script_term(variable_term(list_name(name)).script + ".length", Term::Type::Number));
        return whole;
    }

    // NOLINTNEXTLINE(readability-convert-member-functions-to-static): the table holds methods.
    Outcome uuid() { return generated_term("uuid"); }

    Outcome thread_number() {
        values_.uses_user_number = true;
        return Term{std::nullopt, "user_number", "user_number", Term::Type::Number};
    }

    Outcome group_name() { return text_term(values_.group_name); }
    Outcome pass_number() {
        return script_term('(' + js_number(pass_index(element_, values_)) + " + 1)", Term::Type::Number);
    }

    Outcome counter() {
        const QString name = values_.state_for(values_.call_site(), "count", 0);
        if (word(0).toLower() != "true") {
            return generated_term("counter:" + name);
        }
        return values_.assign(name, script_term(variable_term(name).script + " + 1", Term::Type::Number));
    }

    Outcome random_number() {
        static const QRegularExpression range(R"(^-?\d{1,18}--?\d{1,18}$)");
        const Term least = argument(0);
        const Term most = argument(1);
        if (const QString ends = least.value.value_or("").trimmed() + '-' + most.value.value_or("").trimmed();
            ends.contains(range)) {
            return generated_term("random:" + ends);
        }
        return script_term("random(" + js_number(least) + ", " + js_number(most) + ')', Term::Type::Number);
    }

    Outcome random_text() {
        const Term length = argument(0);
        const Term letters = argument(1);
        QString sorted = letters.value.value_or("").trimmed();
        std::ranges::sort(sorted);
        const QString small = "abcdefghijklmnopqrstuvwxyz";
        const QHash<QString, QString> alphabets{{"", "text"},
                                                {"0123456789", "digits"},
                                                {"0123456789abcdef", "hex"},
                                                {small, "letters"},
                                                {"0123456789" + small.toUpper() + small, "text"}};
        if (letters.value == "") {
            values_.report().note(element_, QObject::tr("With no characters given, __RandomString takes "
                                                        "letters and digits, and not all of Unicode."));
        }
        if (letters.value && alphabets.contains(sorted)) {
            const QString kind = "random:" + alphabets[sorted] + ':';
            const auto count = number_in(length);
            return count >= 0 && count < 1e6
                       ? generated_term(kind + QString::number(static_cast<int>(*count)))
                       : script_term("generate(" + js_string(kind) + " + " + js_number(length) + ')',
                                     Term::Type::Text);
        }
        return script_term("(from => Array(" + js_number(length) +
                               ").fill().map(() => from[random(0, from.length - 1)]).join(\"\"))(" +
                               js_text(letters) + ".trim())",
                           Term::Type::Text);
    }

    Outcome random_date() {
        const auto format = time_format_of(word(0).isEmpty() ? "yyyy-MM-dd" : word(0));
        const auto days_until = [&](const QString& text) {
            const QDate date = QDate::fromString(text, format.value_or(""));
            return text.isEmpty() ? QString("0")
                   : date.isValid()
                       ? QString::number(QDate(1970, 1, 1).daysTo(date)) + " - Math.floor(Date.now() / 864e5)"
                       : QString();
        };
        const QString first = days_until(word(1));
        const QString end = days_until(word(2));
        if (!format || first.isEmpty() || end.isEmpty()) {
            return std::nullopt;
        }
        return script_term("(days => generate((days < 0 ? \"now\" : \"now+\") + days + " +
                               js_string("d:" + *format) + "))(random(" + first + ", " + end + " - 1))",
                           Term::Type::Text);
    }

    static Term one_of(const QString& list) {
        return script_term("(all => all[random(0, all.length - 1)] ?? \"\")(" + list + ')', Term::Type::Any);
    }

    Outcome random_choice() {
        QStringList choices;
        for (qsizetype i = 0; i + 1 < raw_.size(); ++i) {
            choices << js_text(argument(i));
        }
        return stored(one_of('[' + choices.join(", ") + ']'), raw_.size() - 1);
    }

    Outcome random_variable() {
        QStringList sources;
        for (const QString& name : word(0).split('|')) {
            const auto all = values_.list(name);
            sources << (all ? all->script : values_.variable(element_, name).script);
        }
        return one_of("[].concat(" + sources.join(", ") + ')');
    }

    Outcome time_at(const std::optional<QString>& shift) {
        const auto format = time_format_of(word(0));
        if (!format || !shift || format->contains(unknown_mark)) {
            return std::nullopt;
        }
        if (format != "ms" && format != "unix") {
            values_.report().note(
                element_, QObject::tr("Times are in UTC, and not in the zone of JMeter's machine."), name_);
        }
        return generated_term("now" + *shift + ':' + *format);
    }
    Outcome time() { return time_at(""); }
    Outcome shifted_time() { return word(1).isEmpty() ? time_at(time_shift_of(word(2))) : std::nullopt; }

    /// The last argument names a variable, unless it is a number.
    Outcome sum() {
        std::optional<double> total = 0;
        const QString exact =
            name_ == "__intSum"
                ? "(%1)"
                : R"((sum => Math.abs(sum) < 2 ** 53 ? sum : fail("The sum is too large to be exact."))(%1))";
        QStringList scripts;
        qsizetype result = -1;
        for (qsizetype i = 0; i < raw_.size(); ++i) {
            const Term term = argument(i);
            const auto number = number_in(term);
            if (term.value && !number && term.value->toDouble() != 0) {
                return std::nullopt;
            }
            if (i + 1 == raw_.size() && term.value && !number) {
                result = i;
            } else {
                total = total && number ? std::optional(*total + *number) : std::nullopt;
                scripts << js_number(term);
            }
        }
        return stored(total ? number_term(*total)
                            : script_term(exact.arg(scripts.join(" + ")), Term::Type::Number),
                      result);
    }

    Outcome digest() {
        const QString algorithm = word(0).toLower().remove('-');
        if (!QStringList{"md5", "sha1", "sha256", "sha384", "sha512"}.contains(algorithm)) {
            return std::nullopt;
        }
        return script_term("hash(" + js_string(algorithm) + ", " +
                               js_text(joined({argument(1), argument(2)})) + ')' +
                               (word(3).toLower() == "true" ? ".toUpperCase()" : ""),
                           Term::Type::Text);
    }

    Outcome changed_case() {
        static const QHash<QString, QString> modes{
            {"", ".toUpperCase()"},
            {"UPPER", ".toUpperCase()"},
            {"LOWER", ".toLowerCase()"},
            {"CAPITALIZE", ".replace(/^./, first => first.toUpperCase())"}};
        const QString mode = word(1).toUpper();
        return modes.contains(mode)
                   ? Outcome(script_term(js_text(argument(0)) + modes[mode], Term::Type::Text))
                   : std::nullopt;
    }

    /// Only from the plan's own folder: the text goes into the imported plan, and from there to a server.
    Outcome file_text() {
        const QString path = QFileInfo(values_.folder(), word(0).replace('\\', '/')).canonicalFilePath();
        if (!path.startsWith(values_.folder().canonicalPath() + '/')) {
            return std::nullopt;
        }
        const auto bytes = read_as_utf8(path, word(1), import_limits::included_bytes);
        if (!bytes) {
            return std::nullopt;
        }
        values_.report().note(element_, QObject::tr("This file's text is copied into the plan."), word(0));
        return text_term(QString::fromUtf8(*bytes));
    }

    Outcome formula() { return expression_from(element_, parts(0), dialect_of(name_), values_); }
    Outcome logged() { return name_ == "__log" ? argument(0) : text_term(""); }

    /// The functions that are one piece of JavaScript on their arguments. The next argument may name a
    /// variable.
    Outcome text_function() {
        static const QHash<QString, QString> scripts{
            {"__urlencode", R"(encodeURIComponent(%1).split("%" + "20").join("+"))"},
            {"__urldecode", R"(decodeURIComponent(%1.split("+").join(" ")))"},
            {"__base64Encode", "base64(%1)"},
            {"__base64Decode", "fromBase64(%1)"},
            {"__MD5", R"(hash("md5", %1))"},
            {"__uppercase", "%1.toUpperCase()"},
            {"__lowercase", "%1.toLowerCase()"},
            {"__strLen", "String(%1.length)"},
            {"__substring", "%1.substring(%2, %3)"},
            {"__strReplace", "%1.split(%2).join(%3)"},
            {"__escapeXml",
             R"(%1.replace(/[&<>\x22\x27]/g, sign => "&" + ["amp", "lt", "gt", "quot", "apos"]["&<>\"'".indexOf(sign)] + ";"))"}};
        if (!scripts.contains(name_)) {
            return std::nullopt;
        }
        const QString script = scripts[name_];
        const QString first = js_text(argument(0));
        if (!script.contains("%3")) {
            return stored(script_term(script.arg(first), Term::Type::Text), 1);
        }
        const QString second = js_text(argument(1));
        return stored(script_term(script.arg(first, second, js_text(argument(2))), Term::Type::Text), 3);
    }

    const Element& element_;
    QString name_;
    QStringList raw_;
    Values& values_;
    bool is_whole_ = true;
};

} // namespace

Term pass_index(const Element& element, Values& values) {
    return values.variable(element, index_variable(values.group_name));
}

Term call_function(const Element& element, const Piece& call, Values& values) {
    FunctionCall function(element, call, values);
    if (auto term = function.evaluate()) {
        term->is_whole = term->is_whole && function.is_whole();
        if (term->is_whole || term->value) {
            return *term;
        }
    }
    Term missing = variable_term(variable_name(call.text));
    missing.is_whole = false;
    values.report().unsupported(
        element,
        QObject::tr("A call of this function is not carried over. Replace its placeholder in the plan."),
        "${" + missing.placeholder + '}');
    return missing;
}

} // namespace kneepoint::jmx
