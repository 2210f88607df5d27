#pragma once

#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

/// Defines the user-defined variables. JMeter evaluates them all before the run, wherever they are in the
/// tree.
void define_variables(const Element& element, Values& values);

/// Assigns the next values of a Counter, a Random Variable or User Parameters. Returns the name of a count
/// that must be 0 at the start of each pass, if there is one.
std::optional<QString> assign_next(const Element& element, Values& values);

/// Carries over a simple script as assignments. Any other becomes a disabled step that holds its source.
void add_script(const Element& element, Values& values, std::vector<Node>& steps);

} // namespace kneepoint::jmx
