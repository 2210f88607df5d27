#include "core/experiments/search.h"

#include "core/base/format.h"
#include "core/report/diagnosis_wording.h"
#include "core/stats/descriptive.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr double wanted_half_width = 0.02;
/// A steady probe has overloaded the server once it falls this far behind.
constexpr double behind_share = 0.05;
/// A ramp to this multiple of the capacity spends over half of its time in overload.
constexpr double ramp_factor = 2.2;

double ok_between(const Run& run, double from_s, double to_s) {
    double count = 0;
    for (auto slice = std::llround(from_s * slices_per_second);
         slice < std::llround(to_s * slices_per_second); ++slice) {
        count += static_cast<double>(
            run.series.at(slice / slices_per_second).ok_by_slice.at(slice % slices_per_second));
    }
    return count;
}

Estimate pooled(const std::vector<Estimate>& estimates) {
    const auto n = static_cast<double>(estimates.size());
    std::vector<double> values;
    Estimate all;
    double squares = 0;
    for (const Estimate& each : estimates) {
        values.push_back(each.value);
        all = {all.value + each.value / n, all.low + each.low / n, all.high + each.high / n,
               all.approximate || each.approximate};
        squares += std::pow((each.high - each.low) / 2, 2);
    }
    if (all.approximate) {
        return all;
    }
    // Ramps that disagree widen the interval. It never shrinks below 0.5%, an allowance for the machine.
    const double half_width =
        std::max({std::sqrt(squares) / n, 2 * std::sqrt(variance(values) / n), 0.005 * all.value});
    return {all.value, std::max(0.0, all.value - half_width), all.value + half_width};
}

class Searcher {
public:
    Searcher(Prober& prober, const SearchOptions& options)
        : prober_(prober), options_(options), began_s_(prober.elapsed_s()) {
        set_vu_length(options.vu_length_s);
    }

    Result<Search> run() {
        time_one_vu();
        const bool seeks_rate = !std::ranges::all_of(options_.thresholds, &Threshold::is_on_capacity);
        // The climb and one ramp come first, and then the thresholds get up to half of the time.
        const double reserved_s =
            seeks_rate ? std::clamp(left_s() - 2 * ramp_s_ - 4 * vu_s(), 0.0, options_.longest_s() / 2) : 0;
        deadline_s_ -= reserved_s;
        const std::optional<double> rough = climb();
        if (!none_succeeded_) {
            refine(rough);
        }
        deadline_s_ += reserved_s;
        conclude();
        if (seeks_rate) {
            bisect(result_.within_thresholds.emplace());
        }
        for (const Threshold& threshold : options_.thresholds) {
            if (threshold.is_on_capacity()) {
                result_.thresholds.push_back(judge_capacity(threshold, result_.verdict));
            }
        }
        if (error_) {
            return tl::unexpected(*error_);
        }
        return result_;
    }

private:
    double left_s() const { return deadline_s_ - prober_.elapsed_s(); }
    double vu_s() const { return options_.vu_length_s; }

    void set_vu_length(double length_s) {
        options_.vu_length_s = length_s;
        deadline_s_ = began_s_ + options_.longest_s() - overrun_s;
        ramp_s_ = 4 * options_.seconds + 2 * vu_s();
    }

    /// The shortest steady probe, without the time that its first VU takes.
    double steady_s() const { return std::floor(2 * std::max(0.4 * options_.seconds, 1.0)) / 2; }

    /// Measures one VU first. Probes shorter than a VU would show nothing, and the first could overwhelm a
    /// slow server.
    void time_one_vu() {
        constexpr double few = 10;
        first_rate_ =
            std::min(options_.max_rate, std::max(few / steady_s(), std::min(few, options_.max_rate / 4)));
        const auto single =
            prober_.send({QObject::tr("Search: one VU"),
                          Profile({{0, first_rate_}, {1 / first_rate_, first_rate_}}), left_s() / 4});
        if (!single) {
            error_ = prober_.is_stopped() ? std::nullopt : std::optional(single.error());
            return;
        }
        const Run& run = (*single)->run;
        const Outcomes& outcomes = run.totals.completed_here;
        result_.probes.push_back({false, first_rate_, run.info.duration_s, run.totals.sent, outcomes.ok()});
        set_vu_length(vu_length_s(run, vu_s()));
        if (outcomes.ok() > 0) {
            // Even a server with a single worker completes one VU per latency.
            first_rate_ = std::min(first_rate_,
                                   std::max(1000 / outcomes.ok_latency.max_ms(), 3 / (steady_s() + vu_s())));
        }
    }

    /// Sends one probe, or returns null if the search cannot go on. `keep_free_s` is reserved for later
    /// probes.
    SharedReport send(const QString& name, const Profile& profile, bool is_ramp, double keep_free_s) {
        const auto spare_s = [&] { return std::max(0.0, left_s() - profile.duration_s() - keep_free_s); };
        if (!result_.probes.empty() &&
            (result_.probes.back().overloaded || result_.probes.back().meets_thresholds == false)) {
            prober_.settle(quick_ms_, std::min(3 * options_.seconds, spare_s()));
        }
        if (error_ || prober_.is_stopped()) {
            return nullptr;
        }
        const auto sent = prober_.send(
            {name, profile, std::min(options_.seconds / (is_ramp ? 1 : 2) + 2 * vu_s(), spare_s()), is_ramp});
        if (!sent) {
            error_ = prober_.is_stopped() ? std::nullopt : std::optional(sent.error());
            return nullptr;
        }
        const Run& run = (*sent)->run;
        result_.probes.push_back(
            {is_ramp, profile.peak(), run.info.duration_s, run.totals.sent, run.totals.completed_here.ok()});
        if (!is_ramp && !(*sent)->thresholds.empty()) {
            result_.probes.back().meets_thresholds = all_passed((*sent)->thresholds);
        }
        return last_ = *sent;
    }

    /// Raises a steady rate step by step. Returns a rough capacity, or nothing if the server kept up with
    /// every rate tried.
    std::optional<double> climb() {
        const double probe_s = steady_s() + vu_s();
        const double first = first_rate_;
        // The rate doubles with each probe, or grows faster if doubling would take too long to reach the
        // ceiling.
        const double max_probes =
            std::floor(std::min(6 * (options_.seconds + 2 * vu_s()), (left_s() - ramp_s_ - vu_s()) / 1.5) /
                       (probe_s + vu_s()));
        const double factor = std::max(
            2.0, std::pow(options_.max_rate / first, 1 / std::max(1.0, max_probes - 1)) * (1 + 1e-9));
        for (double rate = first; left_s() >= probe_s + ramp_s_ + 2 * vu_s();
             rate = std::min(options_.max_rate, rate * factor)) {
            const SharedReport report = send(QObject::tr("Search: %1 VU/s").arg(format_number(rate)),
                                             Profile({{0, rate}, {probe_s, rate}}), false, ramp_s_ + vu_s());
            if (!report || prober_.is_stopped()) {
                break;
            }
            SearchProbe& probe = result_.probes.back();
            const double measured_s = std::max(steady_s() / 2, std::floor(vu_s() / 2));
            probe.throughput = ok_between(report->run, probe_s - measured_s, probe_s) / measured_s;
            none_succeeded_ =
                !any_succeeded(result_) && report->run.totals.completed_here.failures.of(Cause::Stopped) == 0;
            tried_ = rate;
            if (none_succeeded_ || report->verdict.generator_limit) {
                break;
            }
            probe.overloaded = falls_behind(report->run, probe_s);
            if (probe.overloaded) {
                return std::max(*probe.throughput, kept_up_to_);
            }
            sustained_ = std::max(sustained_, report->verdict.at_least);
            kept_up_to_ = rate * (1 - light_failed_ / light_ended_);
            if (rate >= options_.max_rate) {
                break;
            }
        }
        return std::nullopt;
    }

    /// Compares the probe with the lighter ones before it. If the server kept up, the probe joins that
    /// baseline.
    bool falls_behind(const Run& run, double probe_s) {
        const Outcomes& outcomes = run.totals.completed_here;
        const auto sent = static_cast<double>(run.totals.sent);
        if (outcomes.ok() > 0 && outcomes.ok_latency.mean_ms() / 1000 < light_s_) {
            light_s_ = outcomes.ok_latency.mean_ms() / 1000;
            quick_ms_ = quick_ms_of(run);
        }
        if (light_ended_ > 0 && sent > 0) {
            const double share = light_failed_ / light_ended_;
            const double lost = static_cast<double>(outcomes.failed()) - share * sent;
            // If capacity is 5% below the load, the median VU waits for 2.5% of the probe's length.
            const double wait_s =
                outcomes.ok() > 0 ? outcomes.ok_latency.percentile_ms(0.5) / 1000 - light_s_ : 0;
            const double chance = std::sqrt(share * (1 - share) * sent * (1 + sent / light_ended_) + 1);
            if (lost > std::max(behind_share * sent, beyond_chance * chance) ||
                wait_s > std::max(behind_share * probe_s / 2, light_s_)) {
                return true;
            }
        }
        light_failed_ += static_cast<double>(outcomes.failures.total_judged());
        light_ended_ += std::max(1.0, sent);
        return false;
    }

    void refine(std::optional<double> rough) {
        double peak = rough ? std::max(ramp_factor * *rough, 2 / options_.seconds) : tried_;
        // If the server may sustain the ceiling, spend all the remaining time holding it.
        bool holds_long = !rough;
        for (int number = 1; left_s() >= ramp_s_ + vu_s() && peak > 0; ++number) {
            peak = peak > 10 ? std::round(peak) : std::round(peak * 100) / 100;
            const double top = std::min(peak, options_.max_rate);
            // A slow server needs a longer ramp, to serve enough VUs to count.
            constexpr double wanted_vus = 200;
            const double max_s = std::max(ramp_s_, std::floor(left_s() - options_.seconds - 2 * vu_s()));
            const double length_s =
                holds_long ? max_s : std::clamp(std::round(2 * wanted_vus / top), ramp_s_, max_s);
            // If the ceiling is below the wanted peak, hold the load there, to spend as long in overload.
            const Profile ramp = holds_long || top < peak
                                     ? Profile({{0, 0}, {ramp_s_ / 2, top}, {length_s, top}})
                                     : Profile({{0, 0}, {length_s, top}});
            const SharedReport report = send(QObject::tr("Search: ramp %1").arg(number), ramp, true, 0);
            if (!report) {
                return;
            }
            const auto& point = report->verdict.breaking_point;
            result_.ramp = point || estimates_.empty() ? report : result_.ramp;
            if (point) {
                result_.probes.back().throughput = point->value;
                result_.probes.back().overloaded = true;
                // An earlier ramp that found clearly more was too steep to outlast an allowance or a queue.
                std::erase_if(estimates_, [&](const Estimate& earlier) { return earlier.low > point->high; });
                estimates_.push_back(*point);
                const Estimate all = pooled(estimates_);
                const bool was_too_steep = top > 1.5 * ramp_factor * all.value;
                if (!was_too_steep &&
                    (all.approximate || all.high - all.low <= 2 * wanted_half_width * all.value)) {
                    return;
                }
                peak = ramp_factor * all.value;
            } else if (holds_long || !estimates_.empty() ||
                       report->verdict.kind != Verdict::Kind::NotReached) {
                return;
            } else {
                holds_long = top >= options_.max_rate;
                peak *= 2;
            }
        }
    }

    /// Bisects between a steady rate that meets the thresholds and one that does not. Rates above the
    /// capacity count as missing them, though a short probe may end before its queue shows that.
    void bisect(ThresholdRate& found) {
        const auto& capacity = result_.verdict.breaking_point;
        const double ceiling = capacity ? std::min(capacity->value, options_.max_rate) : tried_;
        const auto note = [&](const SearchProbe& probe) {
            if (probe.meets_thresholds == false && probe.rate > found.met_at.value_or(0)) {
                found.failed_at = std::min(probe.rate, found.failed_at.value_or(INFINITY));
            } else if (probe.meets_thresholds == true && probe.rate <= ceiling) {
                found.met_at = probe.rate;
                found.failed_at = found.failed_at > probe.rate ? found.failed_at : std::nullopt;
            }
        };
        std::ranges::for_each(result_.probes, note);
        while (!none_succeeded_) {
            const double low = found.met_at.value_or(0);
            const double high = std::min(ceiling, found.failed_at.value_or(INFINITY));
            const double rate = std::round(std::midpoint(low, high) * 100) / 100;
            constexpr double min_vus = 25;
            const double probe_s = std::ceil(std::max(options_.seconds / 2, min_vus / rate) + vu_s());
            if (high - low <= wanted_half_width * high || probe_s + vu_s() > left_s() ||
                !send(QObject::tr("Search: %1 VU/s").arg(format_number(rate)),
                      Profile({{0, rate}, {probe_s, rate}}), false, 0) ||
                !result_.probes.back().meets_thresholds) {
                break;
            }
            note(result_.probes.back());
        }
        const QString met = format_number(found.met_at.value_or(0));
        const QString failed = format_number(found.failed_at.value_or(0));
        found.sentence =
            found.met_at && found.failed_at
                ? QObject::tr("It meets the thresholds up to %1 VU/s, and misses them at %2.")
                      .arg(met, failed)
            : found.met_at ? QObject::tr("It meets the thresholds at %1 VU/s, the highest steady rate tried "
                                         "within its capacity.")
                                 .arg(met)
            : found.failed_at
                ? QObject::tr("It misses the thresholds even at %1 VU/s.").arg(failed)
                : QObject::tr("No probe could be judged against the thresholds: allow the search more time.");
        result_.wording.detail = (result_.wording.detail + ' ' + found.sentence).trimmed();
    }

    void conclude() {
        Verdict& verdict = result_.verdict;
        QStringList notes;
        if (result_.ramp) {
            verdict = result_.ramp->verdict;
            if (!estimates_.empty()) {
                set_breaking_point(verdict, result_.ramp->run, pooled(estimates_));
            }
            result_.wording = word_verdict(result_.ramp->run, verdict,
                                           cause_sentence(result_.ramp->run, *result_.ramp), false);
        } else if (none_succeeded_) {
            verdict.kind = Verdict::Kind::FailsFromStart;
            result_.wording = word_verdict(last_->run, verdict, {}, false);
        } else if (sustained_) {
            verdict = {.kind = Verdict::Kind::NotReached, .at_least = sustained_};
            result_.wording.headline =
                QObject::tr("Served %1 VU/s: breaking point not reached").arg(format_number(*sustained_));
        } else {
            result_.wording.headline = QObject::tr("Too little data for a verdict");
        }
        if (estimates_.size() > 1) {
            notes << QObject::tr("Pooled over %1 ramps.").arg(estimates_.size());
        }
        if (prober_.is_stopped()) {
            notes << QObject::tr("The search was stopped early.");
        } else if (verdict.kind == Verdict::Kind::NotReached) {
            notes << (result_.probes.back().rate >= options_.max_rate
                          ? QObject::tr("The search ended at its ceiling of %1 VU/s: raise that to go on.")
                                .arg(format_number(options_.max_rate))
                          : QObject::tr("The search ran out of time: allow it more."));
        }
        result_.wording.detail = (result_.wording.detail + ' ' + notes.join(' ')).trimmed();
    }

    Prober& prober_;
    SearchOptions options_;
    double began_s_;
    double deadline_s_ = 0;
    double ramp_s_ = 0;
    double first_rate_ = 0;
    Search result_;
    SharedReport last_;
    std::vector<Estimate> estimates_;
    std::optional<Error> error_;
    /// Nothing succeeded even at the lightest rate.
    bool none_succeeded_ = false;
    double tried_ = 0;
    double kept_up_to_ = 0;
    std::optional<double> sustained_;

    // The baseline, from the probes that the server kept up with.
    double light_s_ = INFINITY;
    double quick_ms_ = 100;
    double light_failed_ = 0;
    double light_ended_ = 0;
};

} // namespace

bool any_succeeded(const Search& search) {
    return std::ranges::any_of(search.probes, [](const SearchProbe& probe) { return probe.ok > 0; });
}

std::optional<bool> some_rate_passes(const ThresholdRate& within) {
    return within.met_at || within.failed_at ? std::optional(within.met_at.has_value()) : std::nullopt;
}

std::optional<bool> meets_thresholds(const Search& search) {
    std::vector<ThresholdResult> results = search.thresholds;
    if (search.within_thresholds) {
        results.push_back({.passed = some_rate_passes(*search.within_thresholds)});
    }
    return all_passed(results);
}

Result<> check(const SearchOptions& options) {
    if (const double min_s = 7 * options.seconds + 8 * options.vu_length_s + 1; options.longest_s() < min_s) {
        return bad_input(QObject::tr("A budget of %1 is too short: this search needs %2. Allow more, or "
                                     "shorten the probes with --seconds.")
                             .arg(format_duration(options.longest_s()), format_duration(min_s)));
    }
    if (options.max_rate * std::max(0.4 * options.seconds, 1.0) < 2) {
        return bad_input(
            QObject::tr(
                "Probes at up to %1 VU/s would hold too few VUs. Raise the ceiling, or make them longer.")
                .arg(format_number(options.max_rate)));
    }
    return {};
}

Result<Search> search_capacity(Prober& prober, const SearchOptions& options) {
    return check(options).and_then([&] { return Searcher(prober, options).run(); });
}

} // namespace kneepoint
