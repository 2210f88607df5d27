#pragma once

#include "core/analysis/evidence.h"

#include <span>

namespace kneepoint {

/// A stretch of strained seconds, and what it shows.
struct Episode {
    enum class Kind {
        /// The server later coped with as much load: a stall, a warm-up, a restart.
        Incident,
        /// It hurt, but throughput was not shown to have stopped rising.
        Trouble,
        /// Throughput stood still under more load.
        Plateau,
        /// Throughput fell away, and did not come back under that load.
        Collapse
    };

    Kind kind = Kind::Trouble;
    /// Bins from `begin` up to, not including, `end`.
    std::size_t begin = 0;
    std::size_t end = 0;
    /// The bins in which the server gave all that it had.
    std::vector<Bin> plateau;
    /// The VUs by which the server fell behind, at the worst.
    double shortfall = 0;
    /// It began with one of the plan's events.
    bool follows_event = false;
};

std::vector<Episode> find_episodes(const Evidence& evidence, const Plan& plan);

std::vector<double> served_in(std::span<const Bin> bins);

} // namespace kneepoint
