#pragma once

#include "core/import/jmx/jmx_report.h"
#include "core/import/jmx/jmx_term.h"
#include "core/plan/node.h"

#include <QDir>

#include <map>

namespace kneepoint::jmx {

/// Where in a request text goes. JMeter inserts a value as it is, except in a parameter that it encodes.
enum class Place {
    /// A header, a check or a form's value, where a plan does what JMeter does.
    Verbatim,
    /// A body, or a query that is encoded already.
    Raw,
    Path,
    /// A scheme, a host or a port, which cannot change during a run.
    Origin,
    /// A query that is yet to be encoded.
    Query,
    /// A form's value that is encoded already.
    EncodedForm
};

/// What a plan does with names, anywhere in it. A step may use a value that a later one gives, so the plan is
/// read more than once, and each reading has the survey from the one before.
struct Survey {
    QSet<QString> given;
    QSet<QString> used;
    /// The properties that are set during the load.
    QSet<QString> shared;
    /// The data columns among `given`, each with its first row's value if the file could be read.
    std::map<QString, std::optional<QString>> columns;
    /// What is assigned to each name, in order, with `unknown_mark` for what is no fixed text.
    std::map<QString, QStringList> fixed_values;
    /// A data file could not be read, so any name may be one of its columns.
    bool has_unknown_columns = false;
    bool lacks_elements = false;
};

/// Stands for a value that is found during the run, in `Values::shown`.
constexpr QChar unknown_mark(0xFFFC);

/// The value that holds all matches of `name`, which JMeter spreads over name_1, name_2 and so on.
inline QString list_name(const QString& name) {
    return variable_name(name + "_list");
}

/// JMeter's variables and properties, and text that refers to them.
class Values {
public:
    /// `overrides` are for properties and for user-defined variables.
    Values(const NamedTexts& overrides, Survey earlier, const QDir& folder, Report& report);

    Report& report() const { return report_; }
    const QDir& folder() const { return folder_; }
    Survey& survey() { return survey_; }

    /// A user-defined variable. It may use those defined before it.
    void define(const Element& element, const QString& name, const QString& raw);
    /// Notes that a step gives this variable, and returns its name in the plan.
    QString give(const QString& name);
    /// Notes that a step can give this variable, and returns whether anything uses it.
    bool offer(const QString& name);
    bool is_used(const QString& name) const { return earlier_.used.contains(variable_name(name)); }
    bool is_given(const QString& name) const { return earlier_.given.contains(variable_name(name)); }
    bool is_defined(const QString& name) const {
        return is_given(name) || starts_.contains(variable_name(name));
    }
    /// A new value for the import's own use, such as a count of rounds.
    QString add_state(const QString& stem, const Value& start);
    /// The same, but one for all calls with this `key`.
    QString state_for(const QString& key, const QString& stem, const Value& start);

    Term variable(const Element& element, const QString& name);
    /// The variable whose name is made of these parts.
    Term variable(const Element& element, const std::vector<Term>& name);
    /// All matches of `name`, if an extractor gives them.
    std::optional<Term> list(const QString& name);
    /// Nothing if the property has no value.
    std::optional<Term> property(const Element& element, const QString& name,
                                 const std::optional<Term>& fallback);
    bool has_property(const QString& name) const { return overrides_.contains(name); }

    /// Sets a variable before the step that is being read, as some functions do. Returns that variable.
    Term assign(const QString& name, const Term& term);
    void assign_property(const QString& name, const Term& term);
    /// Moves the assignments so far to a step at the end of `steps`.
    void flush(std::vector<Node>& steps);
    /// Tells a call of a function from every other in the plan, and is the same each time that it is read.
    QString call_site() { return site_ + QString::number(++calls_); }

    std::vector<Term> terms(const Element& element, const QString& raw, bool is_argument = false);
    Term term(const Element& element, const QString& raw) { return joined(terms(element, raw)); }
    /// Evaluates `raw`. Returns nothing if any part of it is known only during the run.
    std::optional<QString> plain(const Element& element, const QString& raw);
    /// The same with the values that variables have when JMeter starts.
    std::optional<QString> at_start(const Element& element, const QString& raw);
    /// Evaluates `raw` as a number. Empty text gives `fallback`, and any other non-number gives nothing.
    std::optional<double> number(const Element& element, const QString& raw,
                                 std::optional<double> fallback = {});
    /// For a figure of the load, which is never guessed: anything but a number from 0 up fails the import.
    double load_figure(const Element& element, const QString& raw, double fallback = 0);
    bool flag(const Element& element, const Property& property);
    /// Converts `raw` to a plan's text, with placeholders for JMeter's references.
    QString text(const Element& element, const QString& raw, Place place, const QString& charset = {});
    /// Evaluates `raw`, with `unknown_mark` for each part that is found during the run.
    QString shown(const Element& element, const QString& raw);
    /// Fills the values of the user-defined variables into a result of `text`.
    QString filled(const QString& text);

    /// The first value of a variable that changes: a data file's, a step's or its definition's.
    std::optional<QString> first_value(const QString& name) const;

    /// Returns the plan's variables. Also reports those whose values were written out, and unused overrides.
    Value::Object finish(const Element& plan);

    /// The thread group that is being read.
    QString group_name;
    /// The variables that each of its passes has given by now.
    QSet<QString> surely_given;
    bool is_in_setup = false;
    bool uses_user_number = false;
    /// A thread stops at the end of a data file.
    bool ends_with_rows = false;

private:
    std::optional<Term> match_of(const QString& name);
    Term unset(const Element& element, const QString& name);
    QString origin_placeholder(const Element& element, const Term& term);
    void note_written_out(const std::vector<Term>& terms);

    Report& report_;
    QDir folder_;
    Survey earlier_;
    Survey survey_;
    std::map<QString, QString> overrides_;
    QSet<QString> used_overrides_;
    /// The user-defined variables, as they are when JMeter starts.
    std::map<QString, Term> starts_;
    /// In a plan's syntax.
    std::map<QString, Value> variables_;
    NamedTexts assignments_;
    QHash<QString, QString> states_;
    QSet<QString> state_names_;
    QHash<QString, int> state_counts_;
    QSet<QString> written_out_;
    QString site_;
    int calls_ = 0;
    int depth_ = 0;
    bool is_at_start_ = false;
    bool is_defining_ = false;
};

} // namespace kneepoint::jmx
