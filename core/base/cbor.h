#pragma once

#include <QCborValue>

namespace kneepoint {

/// `QCborValue::toInteger` also casts a double, which is undefined for NaN and for one that does not fit. Qt
/// reads every integer from 2^63 up as such a double.
inline qint64 integer_in(const QCborValue& value, qint64 otherwise = 0) {
    return value.isInteger() ? value.toInteger() : otherwise;
}

} // namespace kneepoint
