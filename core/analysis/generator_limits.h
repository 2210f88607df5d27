#pragma once

#include "core/metrics/run.h"

namespace kneepoint {

/// Where the generator, and not the server, was the limit.
struct GeneratorLimit {
    Drop cause = Drop::Late;
    double from_s = 0;
    int seconds = 0;
};

/// For each second of the series, what held the generator back, if anything did. The warm-up is never marked.
std::vector<std::optional<Drop>> generator_limits(const Run& run);

/// Sums up the seconds that `generator_limits` marked. Nothing where none is marked.
std::optional<GeneratorLimit> summarise(const std::vector<std::optional<Drop>>& limits);

} // namespace kneepoint
