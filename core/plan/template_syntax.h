#pragma once

#include <QRegularExpression>

#include <variant>
#include <vector>

namespace kneepoint {

/// One `${…}` in a plan's text.
struct Placeholder {
    /// A `Named` one is a value of the plan or, failing that, a `Generator`.
    enum class Kind { Named, Environment, Expression, Filler };

    Kind kind = Kind::Named;
    /// All that stands between the braces, trimmed and without `raw:`. A data column of this name wins over
    /// any other meaning.
    QString name;
    /// The value is not escaped.
    bool is_raw = false;

    /// The NAME of `${env:NAME}`, or the EXPR of `${js:EXPR}`.
    QString argument() const { return name.section(':', 1).trimmed(); }
    QString written() const { return (is_raw ? "${raw:" : "${") + name + '}'; }
};

/// The kind of text that a placeholder stands in, which decides how its value is escaped.
enum class Syntax { Plain, Url, Header, Cookie, Json, Form, Xml };

/// Literal text, or a placeholder.
using Segment = std::variant<QString, Placeholder>;

/// The only parser of `${…}`: requests, checks and the search for secrets all go through it. `$${` is the
/// literal text `${`, and so is a `${` that is never closed.
std::vector<Segment> parse_template(const QString& text);

std::vector<Placeholder> placeholders_in(const QString& text);
bool has_placeholders(const QString& text);

/// Each `${env:NAME}` in a script, with the name as its first group. Any other `${` there is JavaScript's
/// own.
QRegularExpressionMatchIterator environment_values_in_script(const QString& source);

/// Whether a piece of JSON ends within quotes, given whether it starts within them.
bool ends_in_json_string(const QString& text, bool in_string);

/// Escapes text from elsewhere, so that nothing in it is taken for a placeholder.
QString as_literal(QString text);

} // namespace kneepoint
