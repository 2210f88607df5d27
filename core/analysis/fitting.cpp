#include "core/analysis/fitting.h"

#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <algorithm>

namespace kneepoint {
namespace {

/// Added to both sides of a ratio of latencies, so that a quick server's jitter does not count.
constexpr double latency_floor_ms = 2;

/// The seconds in which all answers are in, and whose load was applied for the whole second or not at all.
std::size_t comparable_seconds(const Run& run) {
    const double end_s = run.info.state == RunState::Finished && run.info.observed_s > run.info.duration_s + 1
                             ? run.info.observed_s
                             : run.info.duration_s;
    return std::min(run.series.size(), static_cast<std::size_t>(end_s));
}

bool is_trusted(const Verdict& verdict, std::size_t second) {
    return second >= verdict.trusted.size() || verdict.trusted[second];
}

double failed_in(const Second& second) {
    const CauseCounts& failures = second.completed_here.failures;
    return static_cast<double>(failures.total_judged() + second.dropped.total());
}

/// The load as it fell. With random arrivals, chance decides when a queue starts to grow, so around that
/// moment it goes slice by slice. Elsewhere a fit would explain the usual waiting by a lower capacity.
Profile load_as_sent(const Run& run, const Verdict& verdict) {
    if (run.plan.arrivals == Spacing::Even && !run.info.imported && !has_measured_load(run.plan)) {
        return run.plan.profile;
    }
    const std::size_t onset = verdict.overloads.front().begin;
    std::vector<Point> points;
    double time_s = 0;
    const auto add = [&](std::int64_t count, double length_s) {
        const double level = static_cast<double>(count) / length_s;
        points.push_back({time_s, level});
        time_s += length_s;
        points.push_back({time_s, level});
    };
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        if (verdict.symptoms.queues && i + 1 >= onset && i <= onset + 1) {
            for (const std::int64_t count : run.series[i].planned_by_slice) {
                add(count, 1.0 / slices_per_second);
            }
        } else {
            add(run.series[i].planned(), 1);
        }
    }
    return Profile(std::move(points));
}

/// The stretch of a run that models are fitted to, and the distance of a model from it.
class Sample {
public:
    Sample(const Run& run, const Verdict& verdict) : run_(run), verdict_(verdict) {
        // A long run is fitted around its first overload; a live one on less, since it is fitted again and
        // again.
        const std::size_t longest = run.info.state == RunState::Running ? 300 : 3600;
        const std::size_t seconds = comparable_seconds(run);
        const std::size_t onset = verdict.overloads.front().begin;
        end_ = std::min(seconds, std::max(longest, onset + longest * 3 / 4));
        begin_ = end_ - std::min(end_, longest);
        profile_ = load_as_sent(run, verdict)
                       .cut_at(std::min(run.info.duration_s, static_cast<double>(end_)))
                       .from(static_cast<double>(begin_));
        const std::vector<double> load = area_by_second(profile_);
        noise_ = std::sqrt(std::max(1.0, load.empty() ? 0 : std::ranges::max(load)));
    }

    /// Their squares add up to a cost that grows only linearly for outliers.
    std::vector<double> residuals(const Fit& fit) const {
        const Simulation simulation = simulate(fit, profile_, run_.plan.timeout_s);
        std::vector<double> all;
        all.reserve(3 * (end_ - begin_));
        const auto add = [&](double z) { all.push_back(z * std::sqrt(2 / (std::sqrt(1 + z * z / 2) + 1))); };
        for (std::size_t i = begin_; i < end_; ++i) {
            if (!is_trusted(verdict_, i)) {
                continue;
            }
            const Second::Side& measured = run_.series[i].completed_here;
            const SimulatedSecond modelled =
                i - begin_ < simulation.seconds.size() ? simulation.seconds[i - begin_] : SimulatedSecond();
            add((modelled.ok - static_cast<double>(measured.ok)) / noise_);
            add((modelled.failed - failed_in(run_.series[i])) / noise_);
            if (measured.latency_ms) {
                const double p50 = simulation.p50_ms(i - begin_).value_or(measured.latency_ms->p50);
                add(std::log((p50 + latency_floor_ms) / (measured.latency_ms->p50 + latency_floor_ms)) /
                    std::sqrt(0.15 * 0.15 + 1.5 / static_cast<double>(measured.ok)));
            }
        }
        return all;
    }

    /// Lower is better. Each parameter has to earn its place.
    double rank_score(const Fit& fit) const {
        const std::vector<double> all = residuals(fit);
        const double cost = std::inner_product(all.begin(), all.end(), all.begin(), 0.0);
        const auto parameters = std::ranges::count_if(fit.model->free, [&](auto member) {
            return member != &Parameters::capacity && std::isfinite(fit.parameters.*member);
        });
        return std::log(cost + 0.02 * static_cast<double>(all.size()) + 1e-9) +
               0.05 * static_cast<double>(parameters);
    }

private:
    const Run& run_;
    const Verdict& verdict_;
    std::size_t begin_;
    std::size_t end_;
    Profile profile_;
    double noise_;
};

/// Works on logarithms, which keeps every parameter positive.
Fit refine(const Fit& start, const Sample& sample) {
    std::vector<double Parameters::*> free;
    std::ranges::copy_if(start.model->free, std::back_inserter(free),
                         [&](auto member) { return std::isfinite(start.parameters.*member); });
    const auto fit_at = [&](const std::vector<double>& logs) {
        Fit fit = start;
        for (std::size_t i = 0; i < free.size(); ++i) {
            const double reach = free[i] == &Parameters::capacity ? 1.5 : 7;
            fit.parameters.*free[i] *= std::exp(std::clamp(logs[i], -reach, reach));
        }
        return fit;
    };
    return fit_at(
        least_squares([&](const std::vector<double>& logs) { return sample.residuals(fit_at(logs)); },
                      std::vector<double>(free.size(), 0)));
}

void look_at_full_queue(const Run& run, const Verdict& verdict, Clues& clues) {
    std::vector<double> served;
    double in_flight = 0;
    std::vector<double> when_rejecting;
    for (const Second& second : run.series) {
        const Second::Side& done = second.completed_here;
        in_flight += static_cast<double>(second.sent - done.ok - done.failures.total());
        clues.most_in_flight = std::max(clues.most_in_flight, in_flight);
        const auto rejected = static_cast<double>(done.failures.total_judged() -
                                                  done.failures.of(Cause::Timeout) - denied(done.failures));
        const double usual = verdict.baseline.failure_share * static_cast<double>(second.sent);
        if (rejected > usual + 3 * std::sqrt(usual) + 0.02 * static_cast<double>(second.sent)) {
            served.push_back(static_cast<double>(done.ok));
            when_rejecting.push_back(in_flight -
                                     static_cast<double>(done.ok) * verdict.baseline.mean_ms / 1000);
        }
    }
    if (!served.empty()) {
        clues.most_waiting = std::max(1.0, quantile(when_rejecting, 0.75));
        clues.served_when_full = median(served);
    }
}

/// Whether the seconds in which the queue built up served more than chance allows above the plateau.
bool served_more_before(const Run& run, const Verdict& verdict) {
    constexpr std::size_t window = 4;

    const Stretch& overload = verdict.overloads.front();
    const auto served = [&](std::size_t from, std::size_t to) {
        std::vector<double> counts;
        for (std::size_t i = from; i < to; ++i) {
            counts.push_back(static_cast<double>(run.series[i].completed_here.ok));
        }
        return counts;
    };
    if (!verdict.symptoms.queues || overload.end < overload.begin + 2 * window) {
        return false;
    }
    const double plateau = verdict.breaking_point->value;
    const double noise = std::max(robust_sd(served(overload.begin + window, overload.end)), 0.02 * plateau);
    for (std::size_t end = std::max(window, overload.begin); end <= overload.begin + window; ++end) {
        if (mean(served(end - window, end)) > 1.02 * plateau + 2.2 * noise / std::sqrt(window)) {
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<Fit> fit_models(const Run& run, const Verdict& verdict) {
    Clues clues{
        .seen = {.failure_share = verdict.baseline.failure_share, .light_ms = verdict.baseline.latency_ms},
        .profile = run.plan.profile,
        .series = run.series};
    if (!verdict.breaking_point) {
        const bool served = verdict.kind == Verdict::Kind::NotReached ||
                            (verdict.kind == Verdict::Kind::GeneratorLimited && verdict.kept_up_to > 0);
        const bool usable = served && !run.plan.body_bytes && run.info.state != RunState::Running;
        return usable ? std::vector<Fit>{{find_model("saturation"), clues.seen}, {find_model("lti"), {}}}
                      : std::vector<Fit>();
    }
    clues.seen.capacity = verdict.breaking_point->value;
    look_at_full_queue(run, verdict, clues);
    clues.loses_early = !verdict.symptoms.queues && verdict.symptoms.failure != http_cause(429) &&
                        verdict.onset_load < 0.95 * clues.seen.capacity;
    clues.sinks = verdict.symptoms.collapses || served_more_before(run, verdict);
    const Sample sample(run, verdict);
    std::vector<std::pair<double, Fit>> ranked;
    for (const Model* model : models()) {
        std::vector<std::pair<double, Fit>> tries;
        for (const Parameters& start : model->starts(clues)) {
            Fit fit = refine({model, start}, sample);
            // Without a light load to go by, a model with no plateau can put the capacity anywhere.
            const double handicap = model->has_no_plateau && verdict.never_light
                                        ? INFINITY
                                        : model->handicap(clues, fit.parameters);
            fit.ruled_out = std::isinf(handicap);
            constexpr double last_place = 1e6;
            tries.emplace_back(
                model->is_lti ? INFINITY : sample.rank_score(fit) + std::min(handicap, last_place), fit);
        }
        ranked.push_back(std::ranges::min(tries, {}, &std::pair<double, Fit>::first));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, Fit>::first);
    std::vector<Fit> fits;
    std::ranges::transform(ranked, std::back_inserter(fits), &std::pair<double, Fit>::second);
    return fits;
}

std::optional<Score> score_of(const Simulation& simulation, const Run& run, const Verdict& verdict) {
    // A prediction that was cut short has no say in the seconds after it.
    const bool whole = simulation.duration_s >= run.info.duration_s;
    const std::size_t seconds =
        std::min(comparable_seconds(run), whole ? SIZE_MAX : static_cast<std::size_t>(simulation.duration_s));
    std::vector<double> squares;
    std::vector<double> latency_errors;
    double extra_failed = 0;
    double planned = 0;
    for (std::size_t i = 0; i < seconds; ++i) {
        if (!is_trusted(verdict, i)) {
            continue;
        }
        const Second::Side& measured = run.series[i].completed_here;
        const SimulatedSecond modelled =
            i < simulation.seconds.size() ? simulation.seconds[i] : SimulatedSecond();
        squares.push_back(std::pow(modelled.ok - static_cast<double>(measured.ok), 2));
        extra_failed += modelled.failed - failed_in(run.series[i]);
        planned += static_cast<double>(run.series[i].planned());
        // Imported times are whole milliseconds, and an error relative to 0 has no meaning.
        const double least_ms = run.info.imported ? 0.5 : 0;
        if (const auto p50 = simulation.p50_ms(i);
            p50 && measured.latency_ms && measured.latency_ms->p50 > least_ms) {
            latency_errors.push_back(std::abs(*p50 / measured.latency_ms->p50 - 1));
        }
    }
    if (planned == 0) {
        return std::nullopt;
    }
    const double scale = verdict.breaking_point ? verdict.breaking_point->value : run.plan.profile.peak();
    return Score{std::sqrt(mean(squares)) / scale, extra_failed / planned,
                 latency_errors.empty() ? std::nullopt : std::optional(mean(latency_errors))};
}

} // namespace kneepoint
