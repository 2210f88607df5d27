#pragma once

#include <QStringList>

namespace kneepoint::postman {

/// The statements of JavaScript at its outermost level, with no comments and no last
/// semicolon.
QStringList statements_in(const QString& source);

} // namespace kneepoint::postman
