#pragma once

#include <QString>

#include <vector>

namespace kneepoint {

/// Where a credential stands in a text.
struct FoundSecret {
    qsizetype from = 0;
    qsizetype to = 0;
    /// The name that it has there, or a word for its shape.
    QString name;
};

/// Whether a header, a field or a variable of this name holds a credential. A name such as `key` or `code`
/// has other uses too, and counts only with a value that is long enough.
bool is_secret(const QString& name, QStringView value);

/// The values that are secret by their name or by their shape, in order and with no overlap. The text may be
/// a URL, a form, JSON, XML, HTML, GraphQL, YAML or a header, or one of these quoted within another.
std::vector<FoundSecret> find_secrets(const QString& text);

} // namespace kneepoint
