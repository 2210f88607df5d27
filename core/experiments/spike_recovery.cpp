#include "core/experiments/spike_recovery.h"

#include "core/base/format.h"
#include "core/experiments/recovery_wording.h"

#include <QObject>

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

/// A server that recovers under this share of its capacity is not metastable.
constexpr double nearly_capacity = 0.8;

/// Sends another prober's probes with requests that neither give up nor retry.
class PatientProber final : public Prober {
public:
    explicit PatientProber(Prober& prober) : prober_(prober) {}

    Result<SharedReport> send(const Probe& probe) override {
        Probe patient = probe;
        patient.is_patient = true;
        return prober_.send(patient);
    }
    bool settle(double quick_ms, double limit_s) override { return prober_.settle(quick_ms, limit_s); }
    double elapsed_s() const override { return prober_.elapsed_s(); }
    bool is_stopped() const override { return prober_.is_stopped(); }

private:
    Prober& prober_;
};

SearchOptions capacity_search(const RecoveryOptions& options) {
    return {options.max_rate,
            0.6 * options.seconds,
            7 * options.seconds + 8 * options.vu_length_s + 1,
            {},
            options.vu_length_s};
}

/// While a server is down, its backlog shrinks at a rate that falls in line with the load. So one over the
/// time to recover from a given spike is a straight line, which meets zero at the load that is sought.
/// Trials close to that load would take without end, and the line makes them needless.
class RecoveryFinder {
public:
    RecoveryFinder(Prober& prober, SpikeRecovery& result, double deadline_s)
        : prober_(prober), result_(result), patience_(result.options.patience),
          ramp_(result.capacity.ramp->run), capacity_(result.capacity.verdict.breaking_point->value),
          deadline_s_(deadline_s) {}

    Result<> run(const std::function<void(const SpikeRecovery&)>& on_trial) {
        if (!choose_spike()) {
            result_.doubt = SpikeRecovery::Doubt::CeilingTooLow;
            return {};
        }
        constexpr std::size_t max_trials = 7;
        for (auto rate = next_rate(); rate && result_.trials.size() < max_trials && settle();
             rate = next_rate()) {
            const Result<bool> was_sent = try_rate(*rate);
            if (!was_sent && !prober_.is_stopped()) {
                return failure_of(was_sent);
            }
            if (!was_sent.value_or(false)) {
                break;
            }
            if (on_trial) {
                on_trial(result_);
            }
        }
        // The server is not left with a backlog of ours, if there is time.
        result_.was_left_down = !result_.trials.empty() && !result_.trials.back().recovered.value_or(false) &&
                                !settle() && !prober_.is_stopped();
        conclude();
        return {};
    }

private:
    double left_s() const { return deadline_s_ - prober_.elapsed_s(); }
    double attempts() const { return patience_.retry.times + 1; }
    double vu_s() const { return result_.capacity.verdict.vu_length_s; }
    bool settle() { return !prober_.is_stopped() && prober_.settle(quick_ms(), left_s() - 1); }

    double quick_ms() const {
        return 100 + 2 * result_.capacity.verdict.light_ms.value_or(LatencyFigures()).p90;
    }

    /// The spike is to leave a wait that sets the retries off, and no longer one, since that takes time to
    /// drain.
    bool choose_spike() {
        const double seconds = result_.options.seconds;
        const double wanted_s =
            std::max(seconds / 4, patience_.retry.times > 0 ? 2 * patience_.timeout_s : 1);
        const double backlog_s = std::min(wanted_s, 2 * seconds);
        const double top = std::min(result_.options.max_rate / capacity_, 3.0);
        constexpr double least_overload = 1.15;
        if (top < least_overload) {
            return false;
        }
        result_.spike_s = std::ceil(std::min(backlog_s / (top - 1), 2 * seconds));
        result_.spike_rate = capacity_ * std::min(top, 1 + backlog_s / result_.spike_s);
        return true;
    }

    /// The trials that recovered, by rising load.
    std::vector<const SpikeTrial*> recovered() const {
        std::vector<const SpikeTrial*> found;
        for (const SpikeTrial& trial : result_.trials) {
            found.insert(found.end(), trial.recovered == true ? 1 : 0, &trial);
        }
        std::ranges::sort(found, {}, &SpikeTrial::rate);
        return found;
    }

    double highest_recovered() const { return recovered().empty() ? 0 : recovered().back()->rate; }

    /// Above the highest that recovered.
    double lowest_stuck() const {
        double lowest = INFINITY;
        for (const SpikeTrial& trial : result_.trials) {
            lowest = trial.recovered == false && trial.rate > highest_recovered()
                         ? std::min(lowest, trial.rate)
                         : lowest;
        }
        return lowest;
    }

    /// The time that the backlog took to shrink below a timeout's worth. The last VU to fail began some
    /// retries before that, and the steady load's own retries take half as long to set in.
    std::optional<double> drain_s(const SpikeTrial& trial) const {
        const double lead_s = patience_.retry.times * (patience_.timeout_s + patience_.retry.backoff_s) / 2;
        return trial.failing_s ? std::optional(*trial.failing_s + lead_s) : std::nullopt;
    }

    /// For the line through `lower`, and a recovery that took `long_s` under a higher `rate`.
    std::optional<double> zero_of_line(const SpikeTrial& lower, double rate, double long_s) const {
        const auto short_s = drain_s(lower);
        return short_s && long_s > *short_s
                   ? std::optional(rate + (rate - lower.rate) * *short_s / (long_s - *short_s))
                   : std::nullopt;
    }

    /// Where the line through the two highest trials that recovered meets zero. Before there are two, the
    /// guess is that every retry costs the server as much as a first try.
    double threshold() const {
        const std::vector<const SpikeTrial*> good = recovered();
        double rate =
            good.empty() || (good.size() == 1 && good.back()->failing_s) ? capacity_ / attempts() : capacity_;
        if (good.size() >= 2) {
            const SpikeTrial& lower = *good[good.size() - 2];
            const SpikeTrial& higher = *good.back();
            if (const auto zero = zero_of_line(lower, higher.rate, drain_s(higher).value_or(0))) {
                rate = *zero;
            } else if (higher.failing_s) {
                rate = std::max(capacity_ / attempts(), higher.rate / nearly_capacity);
            }
        }
        // A trial that had not recovered took at least as long as it was watched.
        for (const SpikeTrial& trial : result_.trials) {
            if (!trial.recovered && !good.empty() && trial.rate > good.back()->rate) {
                rate = std::min(rate, zero_of_line(*good.back(), trial.rate, trial.watched_s).value_or(rate));
            }
        }
        rate = std::clamp(rate, highest_recovered(), std::max(capacity_, highest_recovered()));
        return rate < lowest_stuck() ? rate : std::midpoint(highest_recovered(), lowest_stuck());
    }

    /// How long recovery should take under `rate`, if the backlog stops shrinking at `limit`.
    double expected_s(double rate, double limit) const {
        // With no trial to go by, every VU of the spike may have made all its attempts.
        double idle_s = result_.spike_s * (attempts() * result_.spike_rate / capacity_ - 1);
        if (const auto good = recovered(); !good.empty()) {
            idle_s = (std::max(good.back()->recovery_s, drain_s(*good.back()).value_or(0)) + 1) *
                     (1 - good.back()->rate / limit);
        }
        return rate < limit ? idle_s / (1 - rate / limit) : INFINITY;
    }

    double calm_s() const { return std::max(3.0, std::ceil(vu_s())); }
    /// The time from a recovery until it can be seen.
    double confirming_s() const { return calm_s() + vu_s() + 1.5; }

    std::optional<double> next_rate() const {
        const double good = highest_recovered();
        const double guess = threshold();
        if (!result_.trials.empty() &&
            (!result_.trials.back().recovered || good >= nearly_capacity * capacity_)) {
            return std::nullopt;
        }
        if (good == 0) {
            return 0.35 * std::min(guess, lowest_stuck());
        }
        if (good < 0.7 * guess || recovered().size() < 2) {
            return good < nearly_capacity * guess ? nearly_capacity * guess : std::midpoint(good, guess);
        }
        constexpr double just_above = 1.1;
        if (lowest_stuck() > 1.15 * just_above * guess) {
            return std::min(just_above * guess, nearly_capacity * capacity_);
        }
        constexpr double just_below = 0.91;
        return good < 0.97 * just_below * guess ? std::optional(just_below * guess) : std::nullopt;
    }

    /// False if there is no time for the trial.
    Result<bool> try_rate(double rate) {
        const double guess = threshold();
        // A plain queue would have drained by then, so a server that has not is held down by something else.
        const double telling_s =
            1.5 * expected_s(rate, capacity_) + patience_.timeout_s * patience_.retry.times + confirming_s();
        const double wanted_s =
            rate < guess ? 1.5 * expected_s(rate, guess) + telling_s
                         : std::max(telling_s, 1.5 * recovered().back()->recovery_s + confirming_s());
        const double room_s = std::floor(left_s() - result_.spike_s - 3);
        const double hold_s = std::min(std::ceil(wanted_s), room_s);
        const double least_s = rate < guess ? expected_s(rate, guess) + confirming_s() : telling_s;
        if (hold_s < (result_.trials.empty() ? confirming_s() : least_s)) {
            return false;
        }
        Wellbeing usual = wellbeing_at(rate, ramp_, 1000 * std::min(0.5, patience_.timeout_s / 3));
        usual.calm_s = calm_s();
        const double spike_s = result_.spike_s;
        const auto read = [=](const Report& report) { return read_trial(report.run, spike_s, rate, usual); };
        const auto sent = prober_.send(
            {.name = QObject::tr("Recovery: spike, then %1 VU/s").arg(format_number(rate)),
             .profile = Profile({{0, result_.spike_rate},
                                 {spike_s, result_.spike_rate},
                                 {spike_s, rate},
                                 {spike_s + room_s, rate}}),
             .keep = true,
             .ends_when = [=](const Report& report) {
                 const SpikeTrial trial = read(report);
                 return trial.recovered || (trial.watched_s >= hold_s && !trial.is_catching_up());
             }});
        return sent.map([&](const SharedReport& report) {
            SpikeTrial& trial = result_.trials.emplace_back(read(*report));
            trial.report = report;
            if (!trial.recovered && !trial.is_catching_up() && !prober_.is_stopped() &&
                !report->verdict.generator_limit &&
                hold_s >= (rate < guess ? std::floor(wanted_s) : telling_s)) {
                trial.recovered = false;
            }
            return !prober_.is_stopped();
        });
    }

    void conclude() {
        const Estimate& capacity = *result_.capacity.verdict.breaking_point;
        const double good = highest_recovered();
        // The line is noisy. It is not followed far past both what was seen, and the worst that retries can
        // do.
        constexpr double well_seen = 0.85;
        const double rate = std::min(threshold(), std::max(capacity_ / attempts(), good / well_seen));
        const bool has_line = recovered().size() >= 2 && drain_s(*recovered().back()) &&
                              drain_s(*recovered()[recovered().size() - 2]);
        if (good >= nearly_capacity * capacity_ * (1 - 1e-9)) {
            // Retries that were never set off say nothing, unless a full queue keeps every wait short.
            const bool was_upset = std::ranges::any_of(
                result_.trials, [](const SpikeTrial& each) { return each.report->run.totals.retried > 0; });
            if (patience_.retry.times > 0 && !was_upset) {
                result_.doubt = SpikeRecovery::Doubt::NoTimeouts;
                return;
            }
            result_.metastable = false;
            result_.recovers_below = {capacity.value, good, capacity.high, true};
        } else if (std::isfinite(lowest_stuck()) || (has_line && threshold() < 0.7 * capacity_)) {
            result_.metastable = true;
            if (good > 0) {
                result_.recovers_below = {
                    rate, good, std::min(lowest_stuck(), std::min(capacity_, 2 * threshold() - good)), true};
            }
        } else {
            result_.doubt = SpikeRecovery::Doubt::OutOfTime;
        }
    }

    Prober& prober_;
    SpikeRecovery& result_;
    const Patience& patience_;
    const Run& ramp_;
    double capacity_;
    double deadline_s_;
};

} // namespace

RecoveryOptions recovery_options(const Plan& plan, double max_rate, double seconds) {
    return {max_rate, seconds, Client(plan).most_insistent(), longest_think_s(plan)};
}

Result<> check(const RecoveryOptions& options) {
    if (2 * capacity_search(options).longest_s() > options.longest_s()) {
        return bad_input(QObject::tr("A VU of this plan takes %1, so the test needs more time: at least %2, "
                                     "which is --seconds %3.")
                             .arg(format_duration(options.vu_length_s),
                                  format_duration(30 * std::ceil(options.vu_length_s + 1)),
                                  plain_number(std::ceil(options.vu_length_s + 1))));
    }
    return check(capacity_search(options));
}

Result<SpikeRecovery> test_recovery(Prober& prober, const RecoveryOptions& options,
                                    const std::function<void(const SpikeRecovery&)>& on_trial) {
    const double deadline_s = prober.elapsed_s() + options.longest_s() - overrun_s;
    PatientProber patient(prober);
    return check(options)
        .and_then([&] { return search_capacity(patient, capacity_search(options)); })
        .and_then([&](const Search& quick) -> Result<Search> {
            // A server that was overloaded, but showed no breaking point, needs a slower ramp.
            SearchOptions slower = capacity_search(options);
            slower.seconds *= 2;
            slower.budget_s = 0.6 * (deadline_s - prober.elapsed_s());
            const bool is_unclear = !quick.verdict.breaking_point && any_succeeded(quick) &&
                                    std::ranges::any_of(quick.probes, &SearchProbe::overloaded);
            return is_unclear && !prober.is_stopped() && check(slower) &&
                           prober.settle(1000 * options.seconds, options.seconds)
                       ? search_capacity(patient, slower)
                       : quick;
        })
        .and_then([&](const Search& capacity) {
            SpikeRecovery result{options, capacity};
            result.doubt = capacity.verdict.breaking_point ? SpikeRecovery::Doubt::None
                                                           : SpikeRecovery::Doubt::NoCapacity;
            const Result<> done = capacity.verdict.breaking_point
                                      ? RecoveryFinder(prober, result, deadline_s).run(on_trial)
                                      : Result<>();
            return done.map([&] {
                result.wording = word_recovery(result, prober.is_stopped());
                return result;
            });
        });
}

} // namespace kneepoint
