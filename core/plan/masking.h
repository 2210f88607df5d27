#pragma once

#include <QStringList>

namespace kneepoint {

// Text on its way to a person's screen, or to a file that others may read.

inline const QString mask = QStringLiteral("•••");

/// Hides each of `secrets`, also where it is escaped, in another letter case, or only partly there.
QString without(QString text, const QStringList& secrets);
/// Also hides whatever is secret by its name or by its shape.
QString masked(const QString& text, const QStringList& secrets);
/// Also hides the values in the query and the fragment of any URL, unless they are known to be harmless.
QString shareable(const QString& text, const QStringList& secrets = {});
/// The same for a status line, headers, an empty line and a body. Only harmless headers keep their values,
/// and e-mail addresses are hidden too.
QString shareable_response(const QString& text, QStringList secrets);

/// A value without the word in front of it, or each cookie of several. A server may echo these alone.
QStringList credentials_in(const QString& value);
/// Whether this header of a request or a response is known to hold nothing secret.
bool is_harmless_header(const QString& name);
/// The values in a URL's query and fragment that are not known to be harmless.
QStringList private_values_in(const QString& url);

} // namespace kneepoint
