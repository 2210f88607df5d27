#pragma once

#include "core/plan/parts.h"

#include <functional>

namespace kneepoint {

/// What one pass through a scenario does on average.
struct MeanPass {
    struct Step {
        /// How often the request is sent. For a `once` step, in a first pass.
        double visits = 0;
        /// From the start of a first pass to the request's first visit.
        double offset_s = 0;
        /// All the pauses between this request and the next one in the plan.
        Think pauses;
        bool once = false;
        /// How often the innermost `until` or `while` around it begins.
        double polls = 0;
        /// The relative standard error of `visits` and of `polls`, where they rest on a run's counts.
        double doubt = 0;
        double doubt_of_polls = 0;
    };

    /// In the order of the scenario's requests.
    std::vector<Step> steps;
    /// With its pauses, and without its `once` steps.
    double length_s = 0;
    double once_length_s = 0;
    /// The pauses among `length_s`, and among `once_length_s`.
    double pauses_s = 0;
    double once_pauses_s = 0;
    /// The pauses after the last request. They end no VU, and come before a concurrent user's next.
    double last_pause_s = 0;
    /// The same for each way through the branches of a measured pass that has any. Past a dozen, the rest are
    /// averaged.
    std::vector<MeanPass> ways;
    /// Of a way, among the scenario's passes.
    double share = 1;
};

/// What a run showed of a plan. Where a function is missing or gives nothing, a guess is used.
struct MeasuredFigures {
    struct Figure {
        double value = 0;
        /// The relative standard error.
        double doubt = 0;
    };

    /// By the request's index in `load_requests`.
    std::function<double(std::size_t)> latency_s;
    /// For a node that `is_measured`: a branch's share, a loop's rounds, the seconds of a pause or a pace, or
    /// the share of passes that find no open WebSocket.
    std::function<std::optional<Figure>(const Node&)> figure;
};

/// One for each scenario.
std::vector<MeanPass> mean_passes(const Plan& plan, const MeasuredFigures& measured = {});

/// What one VU amounts to, on average over the scenarios.
struct VuSize {
    double requests = 0;
    /// With its pauses.
    double length_s = 0;
};

/// `passes` has one for each scenario.
VuSize vu_size_of(const Plan& plan, const std::vector<MeanPass>& passes);
/// All the pauses of a mean VU.
double mean_think_s(const Plan& plan);
/// How far the pauses between a mean VU's requests can differ, added up.
double pause_range_s(const Plan& plan);
double steps_per_vu(const Plan& plan);

} // namespace kneepoint
