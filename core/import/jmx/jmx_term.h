#pragma once

#include <QStringList>

#include <optional>
#include <vector>

namespace kneepoint::jmx {

/// A value of JMeter's, in each form that a plan can have it.
struct Term {
    /// `Loose` is text that JMeter pastes into an expression, where it reads as a number or a flag.
    enum class Type { Text, Number, Flag, Any, Loose };

    /// Set if it is known at the import.
    std::optional<QString> value;
    /// What stands in `${…}`, if it needs no script.
    QString placeholder;
    /// JavaScript that can stand as any operand.
    QString script;
    Type type = Type::Any;
    /// False if a part of it is not carried over.
    bool is_whole = true;
};

Term text_term(const QString& text);
Term number_term(double number);
Term flag_term(bool flag);
Term script_term(const QString& script, Term::Type type);
/// A value that a step gives, by its name in the plan.
Term variable_term(const QString& name);
/// One of the plan's generated values, such as `uuid`.
Term generated_term(const QString& placeholder);
/// The terms as one text.
Term joined(const std::vector<Term>& terms);

/// A JavaScript string. Nothing in it can end the string, or be taken for an environment value.
QString js_string(const QString& text);

// JavaScript that gives the term as that type. As in JMeter, only "true" is true.
QString js_text(const Term& term);
QString js_number(const Term& term);
QString js_flag(const Term& term);

/// Set if the term is a number that is known at the import.
std::optional<double> number_in(const Term& term);

/// A variable name that a plan allows: JMeter's own, if possible.
QString variable_name(const QString& name);

/// The number as Java's `DecimalFormat` writes it, for a format of zeros with text around them.
std::optional<Term> formatted_number(const Term& number, const QString& format);

} // namespace kneepoint::jmx
