#pragma once

#include "core/base/result.h"
#include "core/base/value.h"

class QJSEngine;
class QJSValue;

namespace kneepoint {

/// A whole number that JavaScript would round becomes text.
QJSValue to_script(const Value& value, QJSEngine& engine);

/// Nothing for `undefined`. Fails for NaN, a rounded whole number, a function, and what is too large or
/// circular.
Result<std::optional<Value>> from_script(const QJSValue& value);

} // namespace kneepoint
