#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// An overloaded server spends time on the first steps of VUs that then wait or fail, so whole VUs level off
/// below what it can take. This gives the breaking point with that work counted, where that adds any.
std::optional<Estimate> with_unfinished_work(const Run& run, const Evidence& evidence,
                                             const Verdict& verdict);

} // namespace kneepoint
