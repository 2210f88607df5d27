#include "core/experiments/search.h"

#include "core/base/format.h"
#include "core/stats/descriptive.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr double wanted_half_width = 0.02;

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
    // Ramps that disagree widen the interval, and repeating does not shrink the allowance for the machine.
    const double half_width =
        std::max({std::sqrt(squares) / n, 2 * std::sqrt(variance(values) / n), 0.005 * all.value});
    return {all.value, std::max(0.0, all.value - half_width), all.value + half_width};
}

class Searcher {
public:
    Searcher(Prober& prober, const SearchOptions& options)
        : prober_(prober), options_(options),
          deadline_s_(prober.elapsed_s() + options.longest_s() - overrun_s), ramp_s_(4 * options.seconds) {}

    Result<Search> run() {
        const bool seeks_rate = !std::ranges::all_of(options_.thresholds, &Threshold::is_on_capacity);
        // The climb and one ramp come first, and then the thresholds get up to half of the time.
        const double reserved_s =
            seeks_rate ? std::clamp(left_s() - 2 * ramp_s_, 0.0, options_.longest_s() / 2) : 0;
        deadline_s_ -= reserved_s;
        const std::optional<double> rough = climb();
        if (!hopeless_) {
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

    /// Null once the search cannot go on. `keep_free_s` is for what must follow.
    SharedReport send(const QString& name, const Profile& profile, bool is_ramp, double keep_free_s) {
        const auto spare_s = [&] { return std::max(0.0, left_s() - profile.duration_s() - keep_free_s); };
        if (!result_.probes.empty() &&
            (result_.probes.back().overloaded || result_.probes.back().meets_thresholds == false)) {
            prober_.settle(quick_ms_, std::min(3 * options_.seconds, spare_s()));
        }
        if (error_ || prober_.is_stopped()) {
            return nullptr;
        }
        const auto sent =
            prober_.send({name, profile, std::min(options_.seconds / (is_ramp ? 1 : 2), spare_s()), is_ramp});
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

    /// A rough capacity, or nothing where the server kept up with all that could be tried.
    std::optional<double> climb() {
        const double probe_s = std::floor(2 * std::max(0.4 * options_.seconds, 1.0)) / 2;
        const double first =
            std::min(options_.max_rate, std::max(10 / probe_s, std::min(10.0, options_.max_rate / 4)));
        // It doubles, unless that would take too long to reach the ceiling.
        const double most_probes =
            std::floor(std::min(6 * options_.seconds, (left_s() - ramp_s_) / 1.5) / probe_s);
        const double factor = std::max(
            2.0, std::pow(options_.max_rate / first, 1 / std::max(1.0, most_probes - 1)) * (1 + 1e-9));
        for (double rate = first; left_s() >= probe_s + ramp_s_;
             rate = std::min(options_.max_rate, rate * factor)) {
            const SharedReport report = send(QObject::tr("Search: %1 VU/s").arg(format_number(rate)),
                                             Profile({{0, rate}, {probe_s, rate}}), false, ramp_s_);
            if (!report || prober_.is_stopped()) {
                break;
            }
            SearchProbe& probe = result_.probes.back();
            probe.throughput = ok_between(report->run, probe_s / 2, probe_s) / (probe_s / 2);
            hopeless_ = probe.ok == 0 && result_.probes.size() == 1 &&
                        report->run.totals.completed_here.failures.of(Cause::Stopped) == 0;
            tried_ = rate;
            if (hopeless_ || report->verdict.generator_limit) {
                break;
            }
            probe.overloaded = falls_behind(report->run, rate, probe_s);
            if (probe.overloaded) {
                return std::max(*probe.throughput, kept_up_to_);
            }
            kept_up_to_ = rate * (1 - light_failed_ / light_ended_);
            if (rate >= options_.max_rate) {
                break;
            }
        }
        return std::nullopt;
    }

    /// Judged against the lighter probes before it, whose figures it joins if it kept up.
    bool falls_behind(const Run& run, double rate, double probe_s) {
        const Outcomes& outcomes = run.totals.completed_here;
        const auto sent = static_cast<double>(run.totals.sent);
        if (outcomes.ok() > 0 && outcomes.ok_latency.mean_ms() / 1000 < light_s_) {
            light_s_ = outcomes.ok_latency.mean_ms() / 1000;
            quick_ms_ = quick_ms_of(run);
        }
        if (light_ended_ > 0) {
            const double share = light_failed_ / light_ended_;
            const double in_flight = rate * std::min(light_s_, probe_s);
            const double shortfall = (sent - in_flight) * (1 - share) - ok_between(run, 0, probe_s);
            if (shortfall > 0.05 * sent &&
                shortfall > 3 * std::sqrt(2 * in_flight +
                                          share * (1 - share) * sent * (1 + sent / light_ended_) + 1)) {
                return true;
            }
        }
        light_failed_ += static_cast<double>(outcomes.failures.total_judged());
        light_ended_ += std::max(1.0, sent);
        return false;
    }

    void refine(std::optional<double> rough) {
        // With no overload seen, one ramp to the top gives the verdict, and may yet find a knee just under
        // it.
        double peak = rough ? std::max(2.2 * *rough, 2 / options_.seconds) : tried_;
        for (int number = 1; left_s() >= ramp_s_ && peak > 0; ++number) {
            peak = peak > 10 ? std::round(peak) : std::round(peak * 100) / 100;
            const double top = std::min(peak, options_.max_rate);
            // Under a close ceiling, the load is held there to get as long in overload.
            const bool holds = !rough || top < peak;
            const Profile ramp = holds ? Profile({{0, 0}, {ramp_s_ / 2, top}, {ramp_s_, top}})
                                       : Profile({{0, 0}, {ramp_s_, top}});
            const SharedReport report = send(QObject::tr("Search: ramp %1").arg(number), ramp, true, 0);
            if (!report) {
                return;
            }
            const auto& point = report->verdict.breaking_point;
            result_.ramp = point || estimates_.empty() ? report : result_.ramp;
            if (point) {
                result_.probes.back().throughput = point->value;
                result_.probes.back().overloaded = true;
                estimates_.push_back(*point);
                const Estimate all = pooled(estimates_);
                if (all.approximate || all.high - all.low <= 2 * wanted_half_width * all.value) {
                    return;
                }
                peak = 2.2 * all.value;
            } else if (top >= options_.max_rate || report->verdict.kind != Verdict::Kind::NotReached) {
                return;
            } else {
                peak *= 2;
            }
        }
    }

    /// Halves the gap between a steady rate that meets the thresholds and one that does not. Past the
    /// capacity none
    /// does, though a short probe may end before its queue shows that.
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
        while (!hopeless_) {
            const double low = found.met_at.value_or(0);
            const double high = std::min(ceiling, found.failed_at.value_or(INFINITY));
            const double rate = std::round(std::midpoint(low, high) * 100) / 100;
            constexpr double least_vus = 25;
            const double probe_s = std::ceil(std::max(options_.seconds / 2, least_vus / rate));
            if (high - low <= wanted_half_width * high || probe_s > left_s() ||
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
            } else if (verdict.at_least && kept_up_to_ > 0) {
                verdict.at_least = std::max(*verdict.at_least, kept_up_to_);
            }
            result_.wording = word_verdict(result_.ramp->run, verdict, false);
        } else if (hopeless_) {
            verdict.kind = Verdict::Kind::FailsFromStart;
            result_.wording = word_verdict(last_->run, verdict, false);
        } else if (kept_up_to_ > 0) {
            verdict = {.kind = Verdict::Kind::NotReached, .at_least = kept_up_to_};
            result_.wording.headline = QObject::tr("Takes at least %1 VU/s: breaking point not reached")
                                           .arg(format_number(kept_up_to_));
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
    double deadline_s_;
    double ramp_s_;
    Search result_;
    SharedReport last_;
    std::vector<Estimate> estimates_;
    std::optional<Error> error_;
    /// Nothing succeeded even at the lightest rate.
    bool hopeless_ = false;
    double tried_ = 0;
    double kept_up_to_ = 0;

    // Of the probes that the server kept up with.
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
    if (const double least_s = 7 * options.seconds + 1; options.longest_s() < least_s) {
        return bad_input(QObject::tr("A budget of %1 is too short: this search needs %2. Allow more, or "
                                     "shorten the probes with --seconds.")
                             .arg(format_duration(options.longest_s()), format_duration(least_s)));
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
