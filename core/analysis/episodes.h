#pragma once

#include "core/analysis/plateau.h"
#include "core/analysis/stalls.h"
#include "core/metrics/run.h"

namespace kneepoint {

/// Levels of throughput closer than this are one capacity: a shared machine's own speed wanders nearly as
/// much.
constexpr double min_change = 0.12;
/// A rate that lasts fewer windows than this may be luck.
constexpr std::size_t sustained_windows = 3;
/// A server that has carried a load for this many windows can take that load.
constexpr std::size_t long_windows = 10;
/// Below this share of its demand or of its best, a server is down and has no capacity to measure.
constexpr double down_share = 0.05;

/// A part of an episode with one level of throughput.
struct Regime : Plateau {
    /// The server later completed more, for longer than a saved-up allowance could explain.
    bool outgrown = false;
};

/// A stretch of saturated seconds, and what it shows.
struct Episode : Stretch {
    enum class Kind {
        /// The load was not the cause: a stall, a cold start, a planned event, or a capacity since outgrown.
        Incident,
        /// Requests waited or failed, but throughput was not shown to have stopped rising.
        Trouble,
        /// Throughput stood still under more load.
        Overload,
        /// Throughput fell as the backlog grew, or timeouts took over before it could stand still.
        Collapse
    };

    Kind kind = Kind::Trouble;
    std::vector<Regime> regimes;
    /// The most by which the server fell behind, or 0 where that is within chance.
    double shortfall = 0;
    /// The highest throughput that was sustained just before the episode, or as it began.
    double best_rate = 0;
    /// The load that the server carried for a longer while before the episode.
    double carried = 0;
    /// What throughput fell to as the backlog grew, where it fell, and that backlog.
    struct Floor {
        double rate = 0;
        double backlog = 0;
    };
    std::optional<Floor> floor;
    /// Whether the episode began with one of the plan's events.
    bool follows_event = false;

    bool is_overload() const { return kind == Kind::Overload || kind == Kind::Collapse; }
};

std::vector<Episode> find_episodes(const RequestFlow& flow, const std::vector<Stall>& stalls, const Run& run);

} // namespace kneepoint
