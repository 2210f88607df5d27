#include "core/analysis/fitting.h"

#include "core/analysis/initial_estimates.h"
#include "core/analysis/models/model.h"
#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <numeric>

namespace kneepoint {
namespace {

/// Added to both sides of a ratio of latencies, so that a quick server's jitter does not count.
constexpr double latency_floor_ms = 2;
/// How far a fluid model's median may fairly be off, as a share, however many VUs it is of.
constexpr double latency_tolerance = 0.15;

/// The seconds in which all responses are in, and whose load was applied for the whole second or not at all.
std::size_t comparable_seconds(const Run& run) {
    const double end_s = run.info.state == RunState::Finished && run.info.observed_s > run.info.duration_s + 1
                             ? run.info.observed_s
                             : run.info.duration_s;
    return std::min(run.series.size(), static_cast<std::size_t>(end_s));
}

bool is_trusted(const FittedServer& server, std::size_t second) {
    return second >= server.trusted.size() || server.trusted[second];
}

double failed_in(const Second& second) {
    return static_cast<double>(second.completed_here.failures.total_judged());
}

SimulatedSecond second_of(const Simulation& simulation, std::size_t index) {
    return index < simulation.seconds.size() ? simulation.seconds[index] : SimulatedSecond();
}

std::vector<bool> trusted_seconds(const Observation& seen, const std::vector<Bottleneck>& bottlenecks) {
    std::vector<bool> trusted;
    std::ranges::transform(seen.vus.ticks, std::back_inserter(trusted),
                           [](const Tick& each) { return !each.excluded; });
    const auto distrust = [&](Stretch stretch) {
        std::fill_n(trusted.begin() + static_cast<std::ptrdiff_t>(stretch.begin), stretch.size(), false);
    };
    for (const Bottleneck& bottleneck : bottlenecks) {
        for (const Episode& episode : bottleneck.episodes) {
            if (episode.kind == Episode::Kind::Incident && episode.shortfall > 0) {
                distrust(episode);
            }
        }
    }
    return trusted;
}

/// The load as it was sent. With random arrivals, chance decides when a queue starts to grow, so around that
/// moment the profile follows each slice. Doing so elsewhere would make a fit explain the usual waiting by a
/// lower capacity.
Profile load_as_sent(const Run& run, std::optional<std::size_t> queue_onset) {
    if (arrivals_of(run.plan).spacing == Spacing::Even && !run.info.imported &&
        !has_measured_load(run.plan)) {
        return run.profile;
    }
    std::vector<Point> points;
    double time_s = 0;
    const auto add = [&](std::int64_t count, double length_s) {
        const double level = static_cast<double>(count) / length_s;
        points.push_back({time_s, level});
        time_s += length_s;
        points.push_back({time_s, level});
    };
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        if (queue_onset && i + 1 >= *queue_onset && i <= *queue_onset + 1) {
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
    Sample(const Run& run, const FittedServer& server, std::size_t onset, bool queues)
        : run_(run), server_(server) {
        // A long run is fitted around its overload's start; a live one on less, since it is fitted again and
        // again.
        const std::size_t longest = run.info.state == RunState::Running ? 300 : 3600;
        stretch_ =
            before(std::min(comparable_seconds(run), std::max(longest, onset + longest * 3 / 4)), longest);
        profile_ = load_as_sent(run, queues ? std::optional(onset) : std::nullopt)
                       .cut_at(std::min(run.info.duration_s, static_cast<double>(stretch_.end)))
                       .from(static_cast<double>(stretch_.begin));
        const std::vector<double> load = area_by_second(profile_);
        noise_ = std::sqrt(std::max(1.0, load.empty() ? 0 : std::ranges::max(load)));
    }

    /// The residuals are scaled so that the sum of their squares grows only linearly for outliers.
    std::vector<double> residuals(const Fit& fit) const {
        std::vector<double> all;
        all.reserve(3 * stretch_.size());
        const auto add = [&](double z) { all.push_back(z * std::sqrt(2 / (std::sqrt(1 + z * z / 2) + 1))); };
        compare(fit, [&](const Second& second, const SimulatedSecond& modelled,
                         std::optional<double> latency_gap) {
            const auto ok = static_cast<double>(second.completed_here.ok);
            add((modelled.ok - ok) / noise_);
            add((modelled.failed - failed_in(second)) / noise_);
            if (latency_gap) {
                add(*latency_gap / std::sqrt(latency_tolerance * latency_tolerance + 1.5 / ok));
            }
        });
        return all;
    }

    /// The score that ranks fits; lower is better. Each parameter adds a penalty of a twentieth of the cost.
    double rank_score(const Fit& fit) const {
        constexpr double charge = 0.05;
        // Two models that both fit almost exactly are equally good.
        constexpr double min_cost = 0.02;
        const std::vector<double> all = residuals(fit);
        const double cost = std::inner_product(all.begin(), all.end(), all.begin(), 0.0);
        const auto parameters = std::ranges::count_if(fit.model->free, [&](auto member) {
            return member != &Parameters::capacity && std::isfinite(fit.parameters.*member);
        });
        return std::log(cost + min_cost * static_cast<double>(all.size() + 1)) +
               charge * static_cast<double>(parameters);
    }

    /// Whether throughput or failures are off by more than chance and a fifth, or latency by half.
    bool misfits(const Fit& fit, double capacity, std::size_t window) const {
        constexpr double max_error = 0.2;
        const double block_s = 3 * static_cast<double>(window);
        std::vector<double> squares;
        std::vector<double> latency_gaps;
        double off = 0;
        double length_s = 0;
        double extra_failed = 0;
        double planned = 0;
        compare(fit, [&](const Second& second, const SimulatedSecond& modelled,
                         std::optional<double> latency_gap) {
            off += (modelled.ok - static_cast<double>(second.completed_here.ok)) / block_s;
            if (++length_s >= block_s) {
                squares.push_back(std::pow(std::exchange(off, 0), 2));
                length_s = 0;
            }
            extra_failed += modelled.failed - failed_in(second);
            planned += static_cast<double>(second.planned());
            latency_gaps.insert(latency_gaps.end(), latency_gap ? 1 : 0, std::abs(latency_gap.value_or(0)));
        });
        return (!squares.empty() &&
                std::sqrt(mean(squares)) > max_error * capacity + std::sqrt(capacity / block_s)) ||
               std::abs(extra_failed) > max_error / 2 * planned + std::sqrt(planned) ||
               (!latency_gaps.empty() && median(latency_gaps) > std::log(2));
    }

private:
    /// Gives `take` each trusted second, with the logarithm of the modelled median over the measured one.
    void compare(const Fit& fit, const auto& take) const {
        const Simulation simulation = simulate(fit, profile_, client_);
        for (std::size_t i = stretch_.begin; i < stretch_.end; ++i) {
            std::optional<double> latency_gap;
            if (const auto& measured = run_.series[i].completed_here.latency_ms) {
                const double p50 = simulation.p50_ms(i - stretch_.begin).value_or(measured->p50);
                latency_gap = std::log((p50 + latency_floor_ms) / (measured->p50 + latency_floor_ms));
            }
            if (is_trusted(server_, i)) {
                take(run_.series[i], second_of(simulation, i - stretch_.begin), latency_gap);
            }
        }
    }

    const Run& run_;
    const FittedServer& server_;
    Client client_{run_.plan};
    Stretch stretch_;
    Profile profile_;
    double noise_;
};

/// Optimises the logarithms of the parameters, which keeps them positive. The capacity stays within `bounds`.
Fit refine(const Fit& start, const Sample& sample, const Estimate& bounds, bool frees_capacity) {
    std::vector<double Parameters::*> free;
    std::ranges::copy_if(start.model->free, std::back_inserter(free), [&](auto member) {
        return member != &Parameters::capacity && std::isfinite(start.parameters.*member);
    });
    free.insert(free.end(), frees_capacity ? 1 : 0, &Parameters::capacity);
    const auto fit_at = [&](const std::vector<double>& logs) {
        // A factor of a thousand either way.
        constexpr double reach = 7;
        Fit fit = start;
        for (std::size_t i = 0; i < free.size(); ++i) {
            fit.parameters.*free[i] *= std::exp(std::clamp(logs[i], -reach, reach));
        }
        return fit;
    };
    Fit fit =
        fit_at(least_squares([&](const std::vector<double>& logs) { return sample.residuals(fit_at(logs)); },
                             std::vector<double>(free.size(), 0)));
    const double bounded = std::clamp(fit.parameters.capacity, bounds.low, bounds.high);
    if (!frees_capacity || bounded == fit.parameters.capacity) {
        return fit;
    }
    fit = start;
    fit.parameters.capacity = bounded;
    return refine(fit, sample, bounds, false);
}

bool fits_own_capacity(const Model& model) {
    return std::ranges::count(model.free, &Parameters::capacity) > 0;
}

std::vector<Fit> ranked_models(const InitialEstimates& initial, const Sample& sample, const Estimate& bounds,
                               bool has_plateau) {
    std::vector<std::pair<std::tuple<bool, bool, double>, Fit>> ranked;
    for (const Model* model : models()) {
        const bool frees_capacity = fits_own_capacity(*model) || (!has_plateau && !model->free.empty());
        decltype(ranked) tries;
        for (const Parameters& start : model->starts(initial)) {
            Fit fit = refine({model, start}, sample, bounds, frees_capacity);
            fit.ruled_out = !model->is_lti && !model->suits(initial);
            tries.emplace_back(
                std::tuple(model->is_lti, fit.ruled_out, model->is_lti ? 0 : sample.rank_score(fit)), fit);
        }
        ranked.push_back(std::ranges::min(tries, {}, &decltype(ranked)::value_type::first));
    }
    std::ranges::stable_sort(ranked, {}, &decltype(ranked)::value_type::first);
    std::vector<Fit> fits;
    std::ranges::transform(ranked, std::back_inserter(fits), &decltype(ranked)::value_type::second);
    return fits;
}

void fit_to_overload(const Run& run, const Observation& seen, const Bottleneck& bottleneck,
                     FittedServer& server) {
    const Episode& episode = *bottleneck.main_episode();
    const bool has_plateau = episode.kind == Episode::Kind::Overload;
    const Estimate seen_rate = has_plateau ? bottleneck.limit->rate : rate_at_onset(bottleneck);
    server.capacity = seen_rate;
    if (is_closed(run.plan)) {
        return;
    }
    const InitialEstimates initial = initial_estimates(run, seen, bottleneck, seen_rate.value);
    const Sample sample(run, server, episode.begin, initial.queues);
    const double peak = std::ranges::max(seen.load);
    server.models = ranked_models(
        initial, sample,
        has_plateau ? Estimate{0, seen_rate.value, 2 * std::max(peak, seen_rate.value)} : seen_rate,
        has_plateau);
    const Fit& best = server.models.front();
    const double rate = best.parameters.capacity;
    // Every model sends all requests through its limit, so none describes a partial one.
    server.misfits =
        (has_plateau && bottleneck.limit->is_partial) || sample.misfits(best, rate, bottleneck.flow.window);
    if (has_plateau && rate > seen_rate.value && !server.misfits) {
        // A pool's capacity lies above its plateau, and the gap is as uncertain as it is wide. One above all
        // that was sent is an extrapolation.
        server.capacity = {rate, seen_rate.low, 2 * rate - seen_rate.low, true};
        server.capacity = rate < peak ? server.capacity : std::nullopt;
    } else if (!has_plateau) {
        // The onset is known from about three windows' requests, which leave some doubt even where work is
        // fixed.
        const double value = server.misfits ? seen_rate.value : rate;
        const RequestFlow& flow = bottleneck.flow;
        const double doubt =
            std::max(seen_rate.value - seen_rate.low,
                     std::sqrt(2 * value * flow.unit / static_cast<double>(sustained_windows * flow.window)));
        server.capacity = {value, std::max(0.0, std::min(value, seen_rate.value) - doubt),
                           std::max(seen_rate.high, value + doubt), true};
    }
    for (auto& [model, parameters, ruled_out] : server.models) {
        if (server.capacity && std::isfinite(parameters.capacity) &&
            (model == best.model || !fits_own_capacity(*model))) {
            parameters.capacity = server.capacity->value;
            parameters.lti_delay_s =
                model->is_lti ? run.profile.first_time_at_least(parameters.capacity) : std::nullopt;
        }
    }
}

} // namespace

FittedServer fit_server(const Run& run, const Observation& seen, const std::vector<Bottleneck>& bottlenecks) {
    FittedServer server{.trusted = trusted_seconds(seen, bottlenecks)};
    if (unit_of(run.plan) == Unit::Bytes || only_redirected(run)) {
        return server;
    }
    if (run.totals.planned() >= min_vus && !seen.load.empty() && !bottlenecks.empty() &&
        bottlenecks.front().rough_capacity()) {
        fit_to_overload(run, seen, bottlenecks.front(), server);
    }
    if (!server.capacity) {
        server.misfits = false;
        server.models.clear();
        if (!is_closed(run.plan) && seen.light_ms && run.info.state != RunState::Running) {
            server.models = {{find_model("saturation"),
                              {.failure_share = seen.vus.failure_share, .light_ms = seen.light_ms}},
                             {find_model("lti"), {}}};
            // A model with no limit says that everything is served, which an episode of trouble may
            // contradict.
            if (const Episode* trouble = bottlenecks.empty() ? nullptr : bottlenecks.front().main_episode();
                trouble != nullptr && trouble->shortfall > 0 && !seen.load.empty()) {
                server.misfits = Sample(run, server, trouble->begin, false)
                                     .misfits(server.models.front(), std::ranges::max(seen.load) / 2,
                                              bottlenecks.front().flow.window);
            }
        }
    }
    return server;
}

std::optional<Score> score_of(const Simulation& simulation, const Run& run, const FittedServer& server) {
    // A prediction that was cut short is not scored on the seconds after its end.
    const bool whole = simulation.duration_s >= run.info.duration_s;
    const std::size_t seconds =
        std::min(comparable_seconds(run), whole ? SIZE_MAX : static_cast<std::size_t>(simulation.duration_s));
    std::vector<double> squares;
    std::vector<double> latency_errors;
    double extra_failed = 0;
    double planned = 0;
    // Once all responses are in, every failure counts, however late it is on either side.
    const std::size_t counted = whole && run.info.state == RunState::Finished
                                    ? std::max(run.series.size(), simulation.seconds.size())
                                    : seconds;
    for (std::size_t i = 0; i < counted; ++i) {
        if (is_trusted(server, i)) {
            const bool was_seen = i < run.series.size();
            extra_failed += second_of(simulation, i).failed - (was_seen ? failed_in(run.series[i]) : 0);
            planned += was_seen ? static_cast<double>(run.series[i].planned()) : 0;
        }
    }
    for (std::size_t i = 0; i < seconds; ++i) {
        if (!is_trusted(server, i)) {
            continue;
        }
        const Second::Side& measured = run.series[i].completed_here;
        squares.push_back(std::pow(second_of(simulation, i).ok - static_cast<double>(measured.ok), 2));
        // Imported times are whole milliseconds, and an error relative to 0 has no meaning.
        const double min_ms = run.info.imported ? 0.5 : 0;
        if (const auto p50 = simulation.p50_ms(i);
            p50 && measured.latency_ms && measured.latency_ms->p50 > min_ms) {
            latency_errors.push_back(std::abs(*p50 / measured.latency_ms->p50 - 1));
        }
    }
    if (planned == 0) {
        return std::nullopt;
    }
    const double scale = server.capacity ? server.capacity->value : run.profile.peak();
    return Score{std::sqrt(mean(squares)) / scale, extra_failed / planned,
                 latency_errors.empty() ? std::nullopt : std::optional(mean(latency_errors))};
}

} // namespace kneepoint
