#include "core/import/jmx/jmx_variables.h"

#include "core/import/jmx/jmx_formula.h"
#include "core/import/jmx/jmx_operators.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

Term whole_number_in(const Element& element, const char* key, Values& values) {
    const Term term = values.term(element, element[key].text);
    return term.value ? number_term(number_in(term).value_or(0))
                      : script_term(js_number(term), Term::Type::Number);
}

void assign_formatted(const Element& element, const char* name_key, const Term& number,
                      const char* format_key, Values& values) {
    const auto formatted =
        formatted_number(number, values.plain(element, element[format_key].text).value_or("%"));
    if (!formatted) {
        values.report().unsupported(
            element,
            QObject::tr("Its format is left out. Only zeros with text around them are carried over."));
    }
    if (const QString name = values.plain(element, element[name_key].text).value_or("").trimmed();
        !name.isEmpty()) {
        values.assign(name, formatted.value_or(number));
    }
}

std::optional<QString> assign_count(const Element& counter, Values& values) {
    const auto with = [](const Term& left, const char* sign, const Term& right) {
        return operated(left, sign, right, true);
    };
    const QString state = values.state_for(
        QString::number(counter.line) + counter.name + counter["CounterConfig.name"].text, "count", 0);
    const bool is_per_user = values.flag(counter, counter["CounterConfig.per_user"]);
    if (is_per_user) {
        values.assign(state, script_term(variable_term(state).script + " + 1", Term::Type::Number));
    }
    Term earlier = script_term(
        '(' + (is_per_user ? variable_term(state).script : "counter(" + js_string(state) + ')') + " - 1)",
        Term::Type::Number);
    const Term start = whole_number_in(counter, "CounterConfig.start", values);
    const Term step = whole_number_in(counter, "CounterConfig.incr", values);
    // An end that no run can reach is as good as none, and a script could not hold it.
    const Term end = values.term(counter, counter["CounterConfig.end"].text);
    if ((!end.value || number_in(end)) && end.is_whole && !(step.value && number_in(step) <= 0)) {
        const Term span = with(with(with(end, "-", start), "/", step), "+", number_term(1));
        earlier = with(earlier, "%", library_called("Math.max", {span, number_term(1)}).value_or(span));
    }
    if (start.value == "0" &&
        values.plain(counter, counter["CounterConfig.start"].text).value_or("").toDouble() != 0) {
        values.report().unsupported(
            counter, QObject::tr("Its start has more than 15 digits, so it counts from 0. Put the "
                                 "leading digits in its format."));
    }
    assign_formatted(counter, "CounterConfig.name",
                     with(start, "+", step.value == "1" ? earlier : with(earlier, "*", step)),
                     "CounterConfig.format", values);
    return is_per_user && values.flag(counter, counter["CounterConfig.reset_on_tg_iteration"])
               ? std::optional(state)
               : std::nullopt;
}

void assign_random(const Element& element, Values& values) {
    if (!element["randomSeed"].text.trimmed().isEmpty()) {
        values.report().note(
            element,
            QObject::tr("Its seed is left out. For the same numbers in each run, give the plan a \"seed\"."));
    }
    const QString least = whole_number_in(element, "minimumValue", values).script;
    const QString most = whole_number_in(element, "maximumValue", values).script;
    assign_formatted(element, "variableName",
                     script_term("random(" + least + ", " + most + ')', Term::Type::Number), "outputFormat",
                     values);
}

void assign_parameters(const Element& element, Values& values) {
    const std::vector<Property>& names = element["UserParameters.names"].items;
    const std::vector<Property>& users = element["UserParameters.thread_values"].items;
    for (std::size_t i = 0; i < names.size() && !users.empty() && !values.report().fault(); ++i) {
        QStringList scripts;
        Term term;
        for (const Property& user : users) {
            term = values.term(element, i < user.items.size() ? user.items[i].text : QString());
            scripts << js_text(term);
        }
        if (scripts.count(scripts.front()) < scripts.size()) {
            values.uses_user_number = true;
            term = script_term('[' + scripts.join(", ") + "][(user_number - 1) % " +
                                   QString::number(scripts.size()) + ']',
                               Term::Type::Text);
        }
        if (const QString name = values.plain(element, names[i].text).value_or("").trimmed();
            !name.isEmpty()) {
            values.assign(name, term);
        }
    }
}

} // namespace

void define_variables(const Element& element, Values& values) {
    const Property& list =
        element.role == Role::Variables ? element.properties : element["TestPlan.user_defined_variables"];
    for (const Property& variable : list["Arguments.arguments"].items) {
        if (const QString name = variable["Argument.name"].text.trimmed(); !name.isEmpty()) {
            values.define(element, name, variable["Argument.value"].text);
        }
    }
    for (const Element& child : element.children) {
        define_variables(child, values);
    }
}

std::optional<QString> assign_next(const Element& element, Values& values) {
    if (element.type == "CounterConfig") {
        return assign_count(element, values);
    }
    (element.role == Role::UserParameters ? assign_parameters : assign_random)(element, values);
    return std::nullopt;
}

void add_script(const Element& element, Values& values, std::vector<Node>& steps) {
    static const QRegularExpression never_simple(R"((?<!\$)\{\s|\bimport\s|\bnew\s(?!Date\b))");
    const QString source = element["script"].text + element[element.type + ".query"].text;
    const QString file = (element["filename"].text + element[element.type + ".filename"].text).trimmed();
    const Dialect dialect =
        dialect_of(element.type.startsWith("BeanShell") ? element.type : element["scriptLanguage"].text);
    const bool may_be_simple = file.isEmpty() && !element.type.endsWith("Timer") &&
                               (source.contains("${__setProperty") || !source.contains(never_simple));
    const bool is_simple =
        may_be_simple && assign_from_script(element, values.terms(element, source), dialect, values);
    values.flush(steps);
    if (is_simple) {
        values.report().note(
            element,
            QObject::tr("It only sets values or logs. It becomes a \"set\" step, and logs nothing."));
    } else if (values.report().spend(source.size())) {
        values.report().leave_out(
            element, QObject::tr("It becomes a disabled script step that holds its source. Write it "
                                 "anew in JavaScript, and enable it."));
        steps.push_back({.content = Script{file.isEmpty() ? source : "// " + file.simplified()},
                         .name = element.name,
                         .enabled = false});
    }
}

} // namespace kneepoint::jmx
