#include "core/analysis/verdict.h"

#include "core/analysis/body_size.h"
#include "core/analysis/incidents.h"
#include "core/analysis/initial_estimates.h"
#include "core/analysis/models/model.h"
#include "core/analysis/sustained_rate.h"
#include "core/analysis/throttling.h"
#include "core/stats/descriptive.h"

#include <numeric>
#include <ranges>

namespace kneepoint {
namespace {

/// A server has collapsed where its backlog took its throughput below this share of its best.
constexpr double collapsed_share = 0.75;

/// The highest load that had reached a bottleneck's first step by the end of this second.
double load_by(std::size_t second, Stretch episode, const Run& run, const Observation& seen,
               const Bottleneck& bottleneck) {
    if (run.info.imported && !seen.cycle_s) {
        return bottleneck.flow.mean(&Tick::demand,
                                    before(second + 1, sustained_windows * bottleneck.flow.window));
    }
    double offset_s = INFINITY;
    for (const std::size_t step : bottleneck.steps()) {
        offset_s = std::min(offset_s, seen.steps[step].offset_s);
    }
    const Profile applied =
        run.profile.cut_at(std::min(run.info.duration_s, std::max(1.0, second + 1 - offset_s)));
    const double from_s = std::clamp(episode.begin - offset_s, 0.0, std::max(0.0, applied.duration_s() - 1));
    return applied.from(from_s).peak() / seen.cycle_s.value_or(1);
}

void note_trouble(const Run& run, const Observation& seen, const Bottleneck& bottleneck, Verdict& verdict) {
    const Episode& episode = *bottleneck.main_episode();
    const RequestFlow& flow = bottleneck.flow;
    const auto load_where = [&](const auto& holds) -> std::optional<double> {
        const auto ticks = std::span(flow.ticks).first(episode.end);
        const auto first =
            std::find_if(ticks.begin() + static_cast<std::ptrdiff_t>(episode.begin), ticks.end(), holds);
        return first == ticks.end()
                   ? std::nullopt
                   : std::optional(load_by(first - ticks.begin(), episode, run, seen, bottleneck));
    };
    verdict.trouble_rate = load_where([&](const Tick& tick) {
        return tick.refuses || tick.wait_s > flow.latency_s || (tick.waits && tick.done == 0);
    });
    if (!verdict.trouble_rate && episode.shortfall == 0 && !episode.is_overload()) {
        return;
    }
    verdict.trouble_rate =
        verdict.trouble_rate ? verdict.trouble_rate : load_where(std::mem_fn(&Tick::waits));
    const auto waits = std::ranges::count_if(std::span(flow.ticks).subspan(episode.begin, episode.size()),
                                             [](const Tick& tick) { return tick.waits && tick.done > 0; });
    Symptoms& symptoms = verdict.symptoms;
    symptoms = {.queues = waits >= 2,
                .slows = episode.kind == Episode::Kind::Collapse && episode.floor,
                .failure = risen_cause(run, bottleneck.steps(), flow, episode)};
    symptoms.collapses =
        symptoms.slows && episode.floor->rate < collapsed_share * *bottleneck.rough_capacity();
    if (episode.kind == Episode::Kind::Overload) {
        symptoms.queues = bottleneck.limit->queues;
        symptoms.is_partial = bottleneck.limit->is_partial;
        symptoms.is_rate_limit = symptoms.failure && !symptoms.is_partial && bottleneck.is_rate_limited();
    }
    symptoms.is_rate_limit = symptoms.is_rate_limit || (symptoms.failure && is_throttling(*symptoms.failure));
    verdict.failing_rate = symptoms.failure ? load_where(std::mem_fn(&Tick::refuses)) : std::nullopt;
    std::vector<std::size_t> steps = bottleneck.steps();
    std::ranges::stable_sort(steps, std::greater(),
                             [&](std::size_t i) { return bottleneck.work[i] * seen.steps[i].visits; });
    for (const std::size_t step : steps) {
        verdict.steps << label_of(run.plan, {false, step});
    }
}

/// Whether the load tried cannot tell failures that depend on load from those that do not.
bool fails_from_start(const Run& run, const Observation& seen) {
    constexpr double nearly_all = 0.9;
    constexpr double notable = 0.05;
    const Outcomes& outcomes = run.totals.completed_here;
    if (error_rate(outcomes.ok(), outcomes.failures).value_or(0) > nearly_all &&
        (seen.vus.failure_share > 0.5 || outcomes.ok() < min_vus)) {
        return true;
    }
    std::vector<double> levels =
        area_by_second(drawn_profile(run).cut_at(static_cast<double>(seen.load.size())));
    std::erase(levels, 0);
    return !levels.empty() && seen.vus.failure_share > notable &&
           2 * std::ranges::min(levels) > std::ranges::max(levels);
}

bool generator_hid_the_peak(const Run& run, const Observation& seen) {
    constexpr double nearly_all = 0.95;
    const std::vector<double> levels =
        area_by_second(drawn_profile(run).cut_at(static_cast<double>(seen.load.size())));
    double tried = 0;
    double planned = 0;
    std::size_t excluded = 0;
    for (std::size_t i = 0; i < std::min(levels.size(), seen.vus.ticks.size()); ++i) {
        planned = std::max(planned, levels[i]);
        tried = std::max(tried, seen.vus.ticks[i].excluded ? 0 : levels[i]);
        excluded += seen.vus.ticks[i].excluded ? 1 : 0;
    }
    return seen.generator_limit && (tried < nearly_all * planned || 2 * excluded >= levels.size());
}

Verdict::Kind kind_without_knee(const Run& run, const Observation& seen, const Verdict& verdict) {
    const bool limited = generator_hid_the_peak(run, seen);
    if (run.totals.planned() < min_vus) {
        return Verdict::Kind::TooLittleData;
    }
    if (!(verdict.down_from_s && verdict.at_least) && fails_from_start(run, seen) &&
        (!limited || run.totals.completed_here.ok() == 0)) {
        return Verdict::Kind::FailsFromStart;
    }
    if (limited) {
        return Verdict::Kind::GeneratorLimited;
    }
    if (verdict.at_least || verdict.down_from_s) {
        return Verdict::Kind::NotReached;
    }
    return verdict.symptoms.failure ? Verdict::Kind::FailsFromStart : Verdict::Kind::TooLittleData;
}

/// The capacity is in VUs, so it is no surer than the count of the requests that a VU makes.
Estimate with_doubt_of_visits(Estimate capacity, const Observation& seen, const Bottleneck& bottleneck) {
    constexpr double deviations = 1.96;
    double doubt = 0;
    for (const std::size_t step : bottleneck.steps()) {
        doubt += bottleneck.work[step] * seen.steps[step].visits * seen.steps[step].visits_doubt;
    }
    if (const double margin = deviations * doubt * capacity.value; margin > 0) {
        capacity.low = std::max(0.0, capacity.value - std::hypot(capacity.value - capacity.low, margin));
        capacity.high = capacity.value + std::hypot(capacity.high - capacity.value, margin);
    }
    return capacity;
}

void conclude_reached(const Run& run, const Observation& seen, const Bottleneck& bottleneck,
                      const Estimate& capacity, Verdict& verdict) {
    std::ranges::copy_if(bottleneck.episodes, std::back_inserter(verdict.overloads), &Episode::is_overload);
    verdict.never_light = true;
    for (std::size_t i = 0; i < std::min(seen.load.size(), seen.vus.ticks.size()); ++i) {
        // A first second can look healthy only because the queue has not yet filled.
        const Tick& tick = seen.vus.ticks[i];
        verdict.never_light &=
            !(tick.healthy() && tick.done > 0 &&
              std::max<double>(seen.load[i], seen.vus.mean(&Tick::demand, bottleneck.flow.around(i))) <
                  capacity.value);
    }
    if (!capacity.approximate) {
        verdict.earlier = verdict.earlier ? verdict.earlier : higher_before(bottleneck, capacity.value);
    }
    set_breaking_point(verdict, run, with_doubt_of_visits(capacity, seen, bottleneck));
    if (seen.cycle_s) {
        verdict.scalability->knee = knee_of(*verdict.scalability, capacity.value, *seen.cycle_s);
        verdict.time_s = run.profile.first_time_at_least(verdict.scalability->knee->users);
        verdict.recovery.reset();
    }
}

/// The typical throughput in the plan's mix, so that a scenario that never fails does not hide one that does.
/// The median leaves out whatever burst the server allows at first.
std::optional<double> usually_served(const Observation& seen) {
    // A VU may fail although each of its requests was served.
    double rate = seen.vus.sum(&Tick::done, {0, seen.vus.ticks.size()}) > 0 ? INFINITY : 0;
    for (const ObservedStep& step : seen.steps) {
        std::vector<double> served;
        for (std::size_t i = 0; step.visits > 0 && i < std::min(seen.load.size(), step.ticks.size()); ++i) {
            served.push_back(step.mean(&Tick::done, step.around(i)) / step.visits);
        }
        rate = std::min(rate, served.empty() ? INFINITY : std::min(mean(served), median(served)));
    }
    return rate > 0 && std::isfinite(rate) ? std::optional(rate) : std::nullopt;
}

void conclude_not_reached(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks,
                          Verdict& verdict) {
    verdict.at_least = sustained_rate(run, seen, bottlenecks);
    verdict.kind = kind_without_knee(run, seen, verdict);
    if (verdict.kind == Verdict::Kind::FailsFromStart) {
        verdict.at_least = usually_served(seen);
        verdict.never_light = true;
    } else if (verdict.trouble_rate && verdict.at_least && !verdict.down_from_s) {
        // The earlier throughput may have come from an allowance, or from capacity that the server has since
        // lost.
        const Episode& episode = *bottlenecks.front().main_episode();
        double last_rate = INFINITY;
        for (const Regime& regime : episode.regimes) {
            // Requests that end after the load has stopped say nothing about the server's rate.
            if (regime.seconds.size() > 1 &&
                std::ranges::max(amounts_in(bottlenecks.front().flow, &Tick::demand, regime.seconds)) >
                    regime.rate.value) {
                last_rate = regime.rate.value;
            }
        }
        if (episode.shortfall > 0 && last_rate < same_rate_share * episode.best_rate) {
            verdict.failing_rate = last_rate;
            verdict.at_least = last_rate > down_share * episode.best_rate
                                   ? std::min(*verdict.at_least, last_rate)
                                   : verdict.at_least;
        }
    }
}

void conclude_size(const Run& run, const Observation& seen, Verdict& verdict) {
    const SizeFinding finding = find_breaking_size(run, seen);
    if (finding.breaking_size && run.totals.planned() >= min_vus) {
        verdict.kind = Verdict::Kind::Reached;
        verdict.breaking_size = finding.breaking_size;
        verdict.overloads = {finding.broken};
        verdict.time_s = drawn_profile(run)
                             .first_time_at_least(finding.breaking_size->value)
                             .value_or(static_cast<double>(finding.broken.begin));
        std::vector<std::size_t> steps(seen.steps.size());
        std::iota(steps.begin(), steps.end(), 0);
        verdict.symptoms = {.queues = finding.queues,
                            .failure = risen_cause(run, steps, seen.vus, finding.broken)};
        return;
    }
    verdict.at_least = sustained_rate(run, seen, {});
    verdict.at_least_bytes = finding.largest_served;
    verdict.kind = kind_without_knee(run, seen, verdict);
    if (verdict.kind == Verdict::Kind::NotReached && !finding.largest_served) {
        verdict.kind = Verdict::Kind::FailsFromStart;
    }
}

/// VUs that hold their connections are few and long, so their throughput says little of this limit.
void conclude_sockets(const Run& run, Verdict& verdict) {
    const auto& limit = verdict.socket_limit = find_socket_limit(run);
    if (!limit) {
        return;
    }
    // The limit shows that nearly none failed before it, whatever the steps took for light load.
    const bool has_other_limit =
        verdict.breaking_point && !verdict.never_light && verdict.failure_share < 0.02;
    const auto knee = verdict.scalability.value_or(Scalability()).knee;
    if (!has_other_limit ||
        (limit->is_certain && knee && knee->users > 0.8 * run.profile.level_at(limit->time_s))) {
        if (verdict.scalability) {
            verdict.scalability = Scalability{.points = verdict.scalability->points};
        }
        verdict = {.kind = Verdict::Kind::Reached,
                   .provisional = verdict.provisional,
                   .socket_limit = limit,
                   .breaks_at_sockets = true,
                   .time_s = limit->time_s,
                   .symptoms = {.failure = limit->failure},
                   .overloads = {{static_cast<std::size_t>(limit->time_s),
                                  static_cast<std::size_t>(limit->until_s)}},
                   .vu_length_s = verdict.vu_length_s,
                   .light_ms = verdict.light_ms,
                   .generator_limit = verdict.generator_limit,
                   .scalability = verdict.scalability};
    }
}

} // namespace

QString key_of(Verdict::Kind kind) {
    constexpr std::array keys{"reached", "not_reached", "too_little_data", "fails_from_start",
                              "generator_limited"};
    return keys.at(static_cast<std::size_t>(kind));
}

Verdict conclude(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks,
                 const FittedServer& server) {
    Verdict verdict{.provisional = run.info.state == RunState::Running,
                    .down_from_s = down_from_s(seen),
                    .misfits = server.misfits,
                    .failure_share = seen.vus.failure_share,
                    .vu_length_s = seen.vu_length_s,
                    .light_ms = seen.light_ms,
                    .generator_limit = seen.generator_limit};
    if (only_redirected(run)) {
        verdict.only_redirected = true;
        return verdict;
    }
    if (unit_of(run.plan) == Unit::Bytes) {
        conclude_size(run, seen, verdict);
        return verdict;
    }
    if (is_closed(run.plan)) {
        verdict.scalability = find_scalability(run, seen);
    }
    if (!server.capacity && quota_ran_out(seen)) {
        verdict.down_from_s.reset();
        verdict.symptoms = {.failure = too_many_requests, .is_rate_limit = true};
        return verdict;
    }
    if (!bottlenecks.empty()) {
        note_incidents(seen, bottlenecks.front(), verdict);
        if (bottlenecks.front().main_episode() != nullptr) {
            note_trouble(run, seen, bottlenecks.front(), verdict);
        }
    }
    // Steps elsewhere may have been failing under less load, with no limit to show for it.
    for (const Bottleneck& other : bottlenecks | std::views::drop(1)) {
        if (const Episode* episode = other.main_episode();
            episode != nullptr && episode->shortfall > 0 &&
            episode->size() >= long_windows * other.flow.window) {
            Verdict own;
            note_trouble(run, seen, other, own);
            for (const auto rate : {&Verdict::failing_rate, &Verdict::trouble_rate}) {
                if (own.failing_rate && verdict.trouble_rate &&
                    *own.failing_rate < (verdict.*rate).value_or(INFINITY)) {
                    verdict.*rate = own.failing_rate;
                }
            }
        }
    }
    if (server.capacity) {
        conclude_reached(run, seen, bottlenecks.front(), *server.capacity, verdict);
    } else {
        conclude_not_reached(run, seen, bottlenecks, verdict);
    }
    conclude_sockets(run, verdict);
    return verdict;
}

void set_breaking_point(Verdict& verdict, const Run& run, const Estimate& estimate) {
    verdict.kind = Verdict::Kind::Reached;
    verdict.breaking_point = estimate;
    verdict.trouble_rate = std::min(estimate.value, verdict.trouble_rate.value_or(INFINITY));
    verdict.time_s = run.profile.cut_at(run.info.duration_s)
                         .first_time_at_least(estimate.value)
                         .value_or(static_cast<double>(verdict.overloads.front().begin));
    if (run.plan.expected_rate) {
        verdict.headroom = *verdict.trouble_rate / *run.plan.expected_rate - 1;
    }
    verdict.recovery = slowest_recovery(run, verdict.overloads, estimate.value);
}

} // namespace kneepoint
