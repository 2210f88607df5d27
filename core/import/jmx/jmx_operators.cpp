#include "core/import/jmx/jmx_operators.h"

#include <QHash>

#include <cmath>

namespace kneepoint::jmx {
namespace {

using Type = Term::Type;

Term compared(const Term& left, const QString& sign, const Term& right) {
    const auto either = [&](Type type) { return left.type == type || right.type == type; };
    const bool is_equality = sign == "==" || sign == "!=";
    if (is_equality && left.value && right.value && left.type == right.type) {
        return flag_term((left.value == right.value) == (sign == "=="));
    }
    const auto operand = [&](const Term& term) {
        if (term.script == "null") {
            return term.script;
        }
        if (either(Type::Number) || (!is_equality && either(Type::Loose))) {
            return js_number(term);
        }
        if (term.type != Type::Loose) {
            return term.script;
        }
        return either(Type::Flag) ? js_flag(term) : js_text(term);
    };
    return script_term('(' + operand(left) + ' ' + sign + ' ' + operand(right) + ')', Type::Flag);
}

std::optional<double> calculated(double left, QChar sign, double right) {
    const double result = sign == '+'   ? left + right
                          : sign == '-' ? left - right
                          : sign == '*' ? left * right
                          : sign == '/' ? left / right
                                        : std::fmod(left, right);
    return std::abs(result) < 1e15 ? std::optional(result) : std::nullopt;
}

Term rounded(const Term& term, const QString& how) {
    const auto number = number_in(term);
    if (!number) {
        return script_term("Math." + how + '(' + js_number(term) + ')', Type::Number);
    }
    const QHash<QString, double> results{{"trunc", std::trunc(*number)},
                                         {"floor", std::floor(*number)},
                                         {"ceil", std::ceil(*number)},
                                         {"round", std::floor(*number + 0.5)},
                                         {"abs", std::abs(*number)}};
    return number_term(results[how]);
}

Term as_number_term(const Term& term) {
    const auto number = number_in(term);
    return number ? number_term(*number) : script_term(js_number(term), Type::Number);
}

Term as_text_term(const Term& term) {
    return term.value ? text_term(*term.value) : script_term(js_text(term), Type::Text);
}

} // namespace

QString js_truth(const Term& term) {
    return term.type == Type::Flag || term.type == Type::Loose ? js_flag(term)
                                                               : "Boolean(" + term.script + ')';
}

Term operated(const Term& left, const QString& sign, const Term& right, bool divides_whole) {
    if (sign == "&&" || sign == "||") {
        return script_term('(' + js_truth(left) + ' ' + sign + ' ' + js_truth(right) + ')', Type::Flag);
    }
    if (!QStringList{"+", "-", "*", "/", "%"}.contains(sign)) {
        return compared(left, sign.left(2), right);
    }
    const auto is_text = [](const Term& term) { return term.type == Type::Text || term.type == Type::Any; };
    if (sign == "+" && (is_text(left) || is_text(right))) {
        return joined({left, right});
    }
    const auto first = number_in(left);
    const auto second = number_in(right);
    const auto known = first && second ? calculated(*first, sign[0], *second) : std::nullopt;
    const Term result =
        known ? number_term(*known)
              : script_term('(' + js_number(left) + ' ' + sign + ' ' + js_number(right) + ')', Type::Number);
    return sign == "/" && divides_whole ? rounded(result, "trunc") : result;
}

std::optional<Term> method_called(const Term& object, const QString& name,
                                  const std::vector<Term>& arguments) {
    /// By name and number of arguments.
    static const QHash<QString, std::pair<QString, Type>> methods{
        {"equals/1", {"(%1 === %2)", Type::Flag}},
        {"equalsIgnoreCase/1", {"(%1.toLowerCase() === %2.toLowerCase())", Type::Flag}},
        {"contains/1", {"%1.includes(%2)", Type::Flag}},
        {"includes/1", {"%1.includes(%2)", Type::Flag}},
        {"startsWith/1", {"%1.startsWith(%2)", Type::Flag}},
        {"endsWith/1", {"%1.endsWith(%2)", Type::Flag}},
        {"isEmpty/0", {R"((%1 === ""))", Type::Flag}},
        {"toBoolean/0", {R"((%1 === "true"))", Type::Flag}},
        {"length/0", {"%1.length", Type::Number}},
        {"size/0", {"%1.length", Type::Number}},
        {"indexOf/1", {"%1.indexOf(%2)", Type::Number}},
        {"lastIndexOf/1", {"%1.lastIndexOf(%2)", Type::Number}},
        {"trim/0", {"%1.trim()", Type::Text}},
        {"toUpperCase/0", {"%1.toUpperCase()", Type::Text}},
        {"toLowerCase/0", {"%1.toLowerCase()", Type::Text}},
        {"concat/1", {"(%1 + %2)", Type::Text}},
        {"substring/1", {"%1.substring(%2)", Type::Text}},
        {"substring/2", {"%1.substring(%2, %3)", Type::Text}},
        {"replace/2", {"%1.split(%2).join(%3)", Type::Text}}};
    const QString key = name + '/' + QString::number(arguments.size());
    if (QStringList{"toInteger/0", "toLong/0", "intValue/0", "longValue/0"}.contains(key)) {
        return rounded(object, "trunc");
    }
    if (key == "toDouble/0" || key == "toFloat/0" || key == "toString/0") {
        return key == "toString/0" ? as_text_term(object) : as_number_term(object);
    }
    if (!methods.contains(key)) {
        return std::nullopt;
    }
    const auto [script, type] = methods[key];
    const QString text = js_text(object);
    return script_term(arguments.empty() ? script.arg(text)
                       : arguments.size() == 1
                           ? script.arg(text, js_text(arguments[0]))
                           : script.arg(text, js_text(arguments[0]), js_text(arguments[1])),
                       type);
}

std::optional<Term> library_called(const QString& name, const std::vector<Term>& arguments) {
    static const QHash<QString, Term> plain{
        {"Math.random", script_term("Math.random()", Type::Number)},
        {"Date.now", script_term("Date.now()", Type::Number)},
        {"System.currentTimeMillis", script_term("Date.now()", Type::Number)},
        {"UUID.randomUUID", script_term("uuid()", Type::Text)},
        {"prev.getResponseCode", script_term("String(response.status)", Type::Text)},
        {"prev.getResponseDataAsString", script_term("response.body", Type::Text)},
        {"prev.getTime", script_term("Math.round(response.time_ms)", Type::Number)}};
    if (arguments.empty()) {
        return plain.contains(name) ? std::optional(plain[name]) : std::nullopt;
    }
    const Term& first = arguments.front();
    if (arguments.size() == 2 && (name == "Math.max" || name == "Math.min")) {
        const auto one = number_in(first);
        const auto other = number_in(arguments[1]);
        return one && other
                   ? number_term(name == "Math.max" ? std::max(*one, *other) : std::min(*one, *other))
                   : script_term(name + '(' + js_number(first) + ", " + js_number(arguments[1]) + ')',
                                 Type::Number);
    }
    if (arguments.size() > 1 && (name != "parseInt" || arguments[1].value != "10")) {
        return std::nullopt;
    }
    if (QStringList{"Math.floor", "Math.ceil", "Math.round", "Math.abs"}.contains(name)) {
        return rounded(first, name.section('.', 1));
    }
    if (QStringList{"parseInt", "Integer.parseInt", "Integer.valueOf", "Long.parseLong", "Long.valueOf"}
            .contains(name)) {
        return rounded(first, "trunc");
    }
    if (QStringList{"Number", "parseFloat", "Double.parseDouble", "Double.valueOf", "Float.parseFloat"}
            .contains(name)) {
        return as_number_term(first);
    }
    if (QStringList{"String", "String.valueOf", "Integer.toString", "Long.toString"}.contains(name)) {
        return as_text_term(first);
    }
    return name == "Boolean.parseBoolean" ? std::optional(script_term(js_flag(first), Type::Flag))
                                          : std::nullopt;
}

} // namespace kneepoint::jmx
