#pragma once

#include "core/import/jmx/jmx_term.h"

namespace kneepoint::jmx {

// The operators and methods of JMeter's script languages. What is known at the import is worked out then,
// since a figure of the load may depend on it.

/// JavaScript that tells whether the term counts as true in a condition.
QString js_truth(const Term& term);

/// `sign` is JavaScript's. With `divides_whole`, a quotient has no fraction, as in Java.
Term operated(const Term& left, const QString& sign, const Term& right, bool divides_whole);

/// Such as `text.contains(part)`. Nothing for an unknown method.
std::optional<Term> method_called(const Term& object, const QString& name,
                                  const std::vector<Term>& arguments);

/// Such as `Math.max(1, 2)`. Nothing for an unknown function.
std::optional<Term> library_called(const QString& name, const std::vector<Term>& arguments);

} // namespace kneepoint::jmx
