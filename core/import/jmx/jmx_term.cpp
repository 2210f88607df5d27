#include "core/import/jmx/jmx_term.h"

#include "core/plan/request.h"

#include <QRegularExpression>

#include <cmath>

namespace kneepoint::jmx {

Term text_term(const QString& text) {
    return {text, {}, js_string(text), Term::Type::Text};
}

Term number_term(double number) {
    const QString text = QString::number(number, 'g', 15);
    return {text, {}, number < 0 ? '(' + text + ')' : text, Term::Type::Number};
}

Term flag_term(bool flag) {
    const QString text = flag ? "true" : "false";
    return {text, {}, text, Term::Type::Flag};
}

Term script_term(const QString& script, Term::Type type) {
    return {std::nullopt, {}, script, type};
}

Term variable_term(const QString& name) {
    static const QRegularExpression identifier(R"(\A[A-Za-z_]\w*\z)");
    return {std::nullopt, name, name.contains(identifier) ? "vars." + name : "vars[" + js_string(name) + ']'};
}

Term generated_term(const QString& placeholder) {
    return {std::nullopt, placeholder, "generate(" + js_string(placeholder) + ')'};
}

Term joined(const std::vector<Term>& terms) {
    if (terms.size() == 1) {
        return terms.front();
    }
    if (std::ranges::all_of(terms, [](const Term& each) { return each.value.has_value(); })) {
        QString whole;
        for (const Term& term : terms) {
            whole += *term.value;
        }
        return text_term(whole);
    }
    QStringList scripts;
    std::ranges::transform(terms, std::back_inserter(scripts), js_text);
    Term whole = script_term('(' + scripts.join(" + ") + ')', Term::Type::Text);
    whole.is_whole = std::ranges::all_of(terms, &Term::is_whole);
    return whole;
}

QString js_string(const QString& text) {
    return to_json(text)
        .replace("${", "$\\u007b")
        .replace(QChar(0x2028), "\\u2028")
        .replace(QChar(0x2029), "\\u2029");
}

QString js_text(const Term& term) {
    if (term.value) {
        return js_string(*term.value);
    }
    return term.type == Term::Type::Text ? term.script : "String(" + term.script + ')';
}

QString js_number(const Term& term) {
    if (const auto number = number_in(term)) {
        return number_term(*number).script;
    }
    return term.type == Term::Type::Number ? term.script : "Number(" + term.script + ')';
}

QString js_flag(const Term& term) {
    if (term.value) {
        return flag_term(term.value->trimmed().toLower() == "true").script;
    }
    return term.type == Term::Type::Flag ? term.script : '(' + js_text(term) + ".toLowerCase() === \"true\")";
}

std::optional<double> number_in(const Term& term) {
    bool is_number = false;
    const double number = term.value.value_or("").toDouble(&is_number);
    return is_number && std::abs(number) < 1e15 ? std::optional(number) : std::nullopt;
}

QString variable_name(const QString& name) {
    static const QRegularExpression other(R"([^\w .-])", QRegularExpression::UseUnicodePropertiesOption);
    const QString allowed = name.left(200).trimmed().replace(other, "_");
    // A variable would hide the plan's own value of that name.
    return check_variable_name(allowed) && allowed != "user_number" ? allowed : allowed + '_';
}

std::optional<Term> formatted_number(const Term& number, const QString& format) {
    static const QRegularExpression form(
        R"(\A((?:'[^']*'|[^0#.,;%'])*+)(?:#*(0+)|#*)((?:'[^']*'|[^0#.,;%'])*+)\z)");
    const auto parts = form.match(format);
    if (format.isEmpty() || !parts.hasMatch()) {
        return format.isEmpty() ? std::optional(number) : std::nullopt;
    }
    std::vector<Term> terms{
        text_term(parts.captured(1).remove('\'')),
        script_term(js_text(number) + ".padStart(" + QString::number(parts.capturedLength(2)) + ", \"0\")",
                    Term::Type::Text),
        text_term(parts.captured(3).remove('\''))};
    std::erase_if(terms, [](const Term& each) { return each.value == ""; });
    return joined(terms);
}

} // namespace kneepoint::jmx
