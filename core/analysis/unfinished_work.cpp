#include "core/analysis/unfinished_work.h"

#include "core/analysis/plateau.h"
#include "core/plan/scenarios.h"
#include "core/stats/descriptive.h"

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

using Seconds = std::vector<std::size_t>;

struct StepFigures {
    double p50_ms = 0;
    double failure_share = 0;
};

std::optional<StepFigures> figures_in(const Run& run, std::size_t step, const Seconds& seconds) {
    std::vector<double> p50s_ms;
    double failed = 0;
    double ended = 0;
    for (const std::size_t i : seconds) {
        const PartSecond own = part_second(run, run.series[i], {.index = step});
        failed += own.failed;
        ended += own.ok + own.failed;
        if (own.ok > 0) {
            p50s_ms.push_back(own.p50_ms);
        }
    }
    return p50s_ms.empty() ? std::nullopt : std::optional(StepFigures{median(p50s_ms), failed / ended});
}

/// What each step takes of the bottleneck: its latency at ease, or nothing if it suffered far less than
/// others.
std::vector<double> costs_of_steps(const Run& run, const Seconds& calm, const Seconds& overloaded) {
    std::vector<double> costs;
    std::vector<StepFigures> rises;
    for (std::size_t step = 0; step < run.plan.requests.size(); ++step) {
        const auto before = figures_in(run, step, calm);
        const auto after = figures_in(run, step, overloaded);
        costs.push_back(before && after && !run.plan.requests[step].once ? before->p50_ms : 0);
        rises.push_back(costs.back() > 0 ? StepFigures{after->p50_ms - before->p50_ms,
                                                       after->failure_share - before->failure_share}
                                         : StepFigures());
    }
    const double most_ms = std::ranges::max(rises, {}, &StepFigures::p50_ms).p50_ms;
    const double most_failed = std::ranges::max(rises, {}, &StepFigures::failure_share).failure_share;
    for (std::size_t step = 0; step < costs.size(); ++step) {
        // Steps in one queue wait equally long.
        const bool shares_it = most_ms > 5
                                   ? rises[step].p50_ms > 0.8 * most_ms
                                   : most_failed > 0.01 && rises[step].failure_share > most_failed / 4;
        costs[step] = shares_it ? costs[step] : 0;
    }
    return costs;
}

/// How often the mean VU sends each step.
std::vector<double> visits_of_steps(const Plan& plan) {
    const std::vector<double> shares = shares_of(plan);
    std::vector<double> visits;
    for (std::size_t step = 0; step < plan.requests.size(); ++step) {
        const std::size_t scenario = scenario_of(plan, step);
        visits.push_back(shares[scenario] *
                         (plan.scenarios.empty() ? 1 : plan.scenarios[scenario].loops.value_or(1)));
    }
    return visits;
}

} // namespace

std::optional<Estimate> with_unfinished_work(const Run& run, const Evidence& evidence,
                                             const Verdict& verdict) {
    if (!verdict.breaking_point || has_measured_load(run.plan) || run.plan.closed ||
        run.plan.requests.size() == steps_by_scenario(run.plan).size()) {
        return std::nullopt;
    }
    const Estimate& whole = *verdict.breaking_point;
    const Stretch& overload = verdict.overloads.front();
    Seconds calm;
    Seconds overloaded;
    for (std::size_t i = 0; i < overload.end; ++i) {
        const Bin& bin = evidence.bins[i];
        if (i < overload.begin && bin.calm()) {
            calm.push_back(i);
        } else if (i > overload.begin && bin.strained() && bin.load >= whole.value) {
            overloaded.push_back(i);
        }
    }
    const std::vector<double> costs = costs_of_steps(run, calm, overloaded);
    const double cost_of_vu =
        std::inner_product(costs.begin(), costs.end(), visits_of_steps(run.plan).begin(), 0.0);
    if (overloaded.size() < 2 || cost_of_vu <= 0) {
        return std::nullopt;
    }
    // The utilisation law: a full server does the same work each second, whichever steps it goes to.
    std::vector<double> vus_worth;
    for (const std::size_t i : overloaded) {
        double work = 0;
        for (std::size_t step = 0; step < costs.size(); ++step) {
            work += costs[step] * part_second(run, run.series[i], {.index = step}).ok;
        }
        vus_worth.push_back(work / cost_of_vu);
    }
    vus_worth = without_outliers(std::move(vus_worth));
    const Estimate worked = vus_worth.size() < 2 ? whole : plateau_estimate(vus_worth, vus_worth);
    if (worked.value <= 1.02 * whole.value) {
        return std::nullopt;
    }
    // Steps that fill different servers would give too much. On one, whole VUs peak at the onset and then
    // sink.
    double peak = 0;
    for (std::size_t i = overload.begin - 1; i < std::min(overload.end, overload.begin + 3); ++i) {
        peak = std::max(peak, evidence.bins[i].served);
    }
    const double value = std::min({worked.value, verdict.onset_load, 2 * peak - whole.value});
    return Estimate{std::max(whole.value, value), whole.low, worked.high, true};
}

} // namespace kneepoint
