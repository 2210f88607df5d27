#pragma once

#include <QString>

#include <variant>
#include <vector>

namespace kneepoint {

/// One `${…}` in a plan's text.
struct Placeholder {
    enum class Kind { Variable, Environment, Uuid, Random, VuNumber, Filler };

    Kind kind = Kind::Variable;
    /// All that stands between the braces, trimmed. A data column of this name wins over any other meaning.
    QString name;
    /// The range of a random number, with both ends.
    std::int64_t min = 0;
    std::int64_t max = 0;

    /// The NAME of `${env:NAME}`.
    QString environment_name() const { return name.section(':', 1).trimmed(); }
};

/// The kind of text that a placeholder stands in, which decides how its value is escaped.
enum class Syntax { Plain, Url, Header, Json, Form, Xml };

/// Literal text, or a placeholder.
using Segment = std::variant<QString, Placeholder>;

/// The only parser of `${…}`: requests, checks and the search for secrets all go through it. `$${` is the
/// literal text `${`, and so is a `${` that is never closed.
std::vector<Segment> parse_template(const QString& text);

std::vector<Placeholder> placeholders_in(const QString& text);
bool has_placeholders(const QString& text);

/// Escapes text from elsewhere, so that nothing in it is taken for a placeholder.
QString as_literal(QString text);

} // namespace kneepoint
