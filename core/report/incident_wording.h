#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// Sentences on a cold start, a change of capacity and stalls. Some may be empty.
QStringList incident_sentences(const Verdict& verdict);

} // namespace kneepoint
