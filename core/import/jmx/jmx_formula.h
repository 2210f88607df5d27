#pragma once

#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

// Simple code in JMeter's script languages, as JavaScript. The code is parsed and written anew, so only what
// is understood reaches a plan. `source` is the code with JMeter's references in their places.

/// `Java` is also BeanShell.
enum class Dialect { JavaScript, Groovy, Jexl, Java };

/// By the name of a function, an element or a language.
Dialect dialect_of(const QString& name);

/// Nothing if the expression is not simple.
std::optional<Term> expression_from(const Element& element, const std::vector<Term>& source, Dialect dialect,
                                    Values& values);

/// Carries over a script that only logs, and puts simple expressions into variables and properties, as
/// assignments in `values`. Returns false, and assigns nothing, for any other.
bool assign_from_script(const Element& element, const std::vector<Term>& source, Dialect dialect,
                        Values& values);

/// As `vars.get` gives it: text, or null while the variable is not set.
Term variable_or_null(const Element& element, const QString& name, Values& values);

} // namespace kneepoint::jmx
