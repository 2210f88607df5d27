#pragma once

#include "core/import/jmx/jmx_expression.h"
#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

/// What a `${__function(…)}` gives. One that is not carried over is reported, and becomes a placeholder with
/// no value, which keeps the plan from running until it has one.
Term call_function(const Element& element, const Piece& call, Values& values);

/// The number of the thread's pass through its group, from 0.
Term pass_index(const Element& element, Values& values);

/// The variable in which JMeter counts the rounds of a loop or a thread group, from 0.
inline QString index_variable(const QString& loop_name) {
    return "__jm__" + loop_name + "__idx";
}

} // namespace kneepoint::jmx
