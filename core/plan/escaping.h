#pragma once

#include <QString>

namespace kneepoint {

/// How a value is written for the place that it lands in.
enum class Escape { None, Percent, PathSegment, Header, CookieValue, JsonString, JsonValue, Xml };

/// `charset` is for `Percent`. For `JsonValue`, text that spells a number stays a number, since data cells
/// and environment values are always text.
void append_escaped(QString& out, QStringView text, Escape escape, const QByteArray& charset);

/// The text in a charset, or in UTF-8 if that is empty.
QByteArray encoded(const QString& text, const QByteArray& charset);

} // namespace kneepoint
