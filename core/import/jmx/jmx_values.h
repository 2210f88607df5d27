#pragma once

#include "core/base/value.h"
#include "core/import/jmx/jmx_expression.h"
#include "core/import/jmx/jmx_report.h"
#include "core/plan/request.h"

#include <QSet>

#include <map>

namespace kneepoint::jmx {

/// Where in a request text goes. JMeter inserts a value as it is, and a plan escapes it, so a variable stays
/// a placeholder only where both give the same result.
enum class Place {
    /// A header, a host or a form's value.
    Verbatim,
    /// A body, or a query that is encoded already.
    Raw,
    /// As `Raw`, but it may start with a scheme and host.
    Path,
    /// A query that is yet to be encoded.
    Query,
    /// A form's value that is encoded already.
    EncodedForm
};

/// A variable name that a plan allows: JMeter's own, if possible.
QString variable_name(const QString& name);

/// JMeter's variables, properties and functions.
class Values {
public:
    Values(const NamedTexts& properties, Report& report);

    Report& report() const { return report_; }

    /// Marks a name that an extractor or a data file sets somewhere. Call this before the other methods.
    void may_vary(const QString& name) { varying_.insert(variable_name(name)); }
    /// A user-defined variable. It may use those defined before it.
    void define(const Element& element, const QString& name, const QString& raw);
    /// The names that have a value at the step being read, beside the user-defined ones.
    QSet<QString> known;
    /// A data file could not be read, so any name may be one of its columns.
    bool has_unknown_columns = false;

    /// Evaluates `raw`. Returns nothing if any part of it is known only during the run.
    std::optional<QString> plain(const Element& element, const QString& raw);
    /// Evaluates `raw` as a number. Empty text gives `fallback`, and any other non-number gives nothing.
    std::optional<double> number(const Element& element, const QString& raw,
                                 std::optional<double> fallback = {});
    /// Like `number`, for a figure of the load, which is never guessed: anything but a number from 0 up fails
    /// the import.
    double load_figure(const Element& element, const QString& raw, double fallback = 0);
    bool flag(const Element& element, const Property& property);
    /// Converts `raw` to a plan's text, with placeholders for JMeter's references.
    QString text(const Element& element, const QString& raw, Place place);
    /// Fills the values of the user-defined variables into a result of `text`.
    QString shown(const QString& text);

    /// Returns the plan's variables. Also reports those whose values were inlined, and unused properties.
    Value::Object finish(const Element& plan);

private:
    /// A piece of evaluated text. Plain text has only a value, and what differs from VU to VU only a
    /// reference.
    struct Part {
        std::optional<QString> value;
        QString reference;
    };

    std::vector<Part> parts_of(const Element& element, const QString& raw, int depth);
    std::optional<QString> plain_at(const Element& element, const QString& raw, int depth);
    Part variable(const Element& element, const QString& name, int depth);
    Part call(const Element& element, const Piece& function, int depth);
    std::optional<QString> property(const Element& element, const Piece& function, int depth);

    Report& report_;
    std::map<QString, QString> properties_;
    std::map<QString, QString> constants_;
    /// The variables' values in a plan's syntax.
    std::map<QString, QString> variables_;
    QSet<QString> varying_;
    QSet<QString> used_properties_;
    QStringList written_out_;
    bool is_defining_ = false;
};

} // namespace kneepoint::jmx
