#include "core/experiments/linearity.h"

#include "core/base/format.h"
#include "core/experiments/linear_properties.h"
#include "core/report/generator_wording.h"

#include <QObject>

namespace kneepoint {
namespace {

double whole_slices(double seconds) {
    return std::max(1.0, std::round(seconds * slices_per_second)) / slices_per_second;
}

Trace trace_of(const Run& run) {
    Trace trace;
    for (const Second& second : run.series) {
        trace.sent.insert(trace.sent.end(), second.planned_by_slice.begin(), second.planned_by_slice.end());
        trace.ok.insert(trace.ok.end(), second.ok_by_slice.begin(), second.ok_by_slice.end());
    }
    return trace;
}

class Experiment {
public:
    Experiment(Prober& prober, const LinearityOptions& options,
               const std::function<void(const Linearity&)>& on_probe)
        : prober_(prober), on_probe_(on_probe), options_(options), rate_(options.rate),
          began_s_(prober.elapsed_s()) {
        set_vu_length(options.vu_length_s);
    }

    Result<Linearity> run() {
        const double slice_s = 1.0 / slices_per_second;
        // The burst goes first, while the server is surely idle. At a low rate, the burst is a single VU.
        const double burst_level = std::max(rate_, 1 / slice_s);
        if (const auto burst = send(QObject::tr("Linearity: a short burst"),
                                    Profile({{0, burst_level}, {slice_s, burst_level}}), 3 * length_s_,
                                    nullptr, length_s_)) {
            describe_impulse(trace_of(burst->run), burst->run.totals.completed_here, result_);
            quick_ms_ = quick_ms_of(burst->run);
            set_vu_length(vu_length_s(burst->run, options_.vu_length_s));
        }
        const double half = rate_ / 2;
        const double from = result_.inner_from_s;
        const double to = result_.inner_to_s;
        const auto sum_after = [&](double shift) {
            return Profile({{shift, half},
                            {shift + from, half},
                            {shift + from, rate_},
                            {shift + to, rate_},
                            {shift + to, half},
                            {shift + length_s_, half}});
        };
        const auto first = send(QObject::tr("Linearity: x₁"), Profile({{0, half}, {length_s_, half}}),
                                to + length_s_, &result_.x1);
        const auto second =
            send(QObject::tr("Linearity: x₂"), Profile({{from, half}, {to, half}}), length_s_, &result_.x2);
        const auto sum = send(QObject::tr("Linearity: x₁ + x₂"), sum_after(0), 0, &result_.x3);
        if (sum) {
            judge_sum(first->run, second->run, sum->run, settled_, result_);
        }
        // Time invariance cannot be tested in overload, where a small delay changes which VUs fail.
        const bool worth_shifting =
            result_.additivity.holds.value_or(false) && result_.scaling.holds.value_or(true);
        if (worth_shifting && left_s() > length_s_ + result_.shift_s &&
            send(QObject::tr("Linearity: x₁ + x₂, later"), sum_after(result_.shift_s), 0, &result_.x4)) {
            judge_shift(result_);
        }
        if (const double hold_s = std::floor(left_s() - 2 * options_.vu_length_s);
            worth_shifting && hold_s >= length_s_) {
            if (const auto held = send(QObject::tr("Linearity: the rate, held"),
                                       Profile({{0, rate_}, {hold_s, rate_}}), 0)) {
                judge_endurance(first->run, *held, result_);
            }
        }
        if (error_) {
            return tl::unexpected(*error_);
        }
        conclude(obstacle_, result_);
        return result_;
    }

private:
    double left_s() const { return began_s_ + options_.longest_s() - overrun_s - prober_.elapsed_s(); }

    void set_vu_length(double length_s) {
        options_.vu_length_s = length_s;
        length_s_ = std::floor(options_.probe_s() * slices_per_second) / slices_per_second;
        result_.options = {rate_, length_s_};
        result_.vu_length_s = length_s;
        result_.inner_from_s = whole_slices(0.2 * length_s_);
        result_.inner_to_s = length_s_ - result_.inner_from_s;
        result_.shift_s = whole_slices(0.3 * length_s_);
    }

    /// Sends one probe, or returns null if the experiment cannot go on. `still_to_send_s` is reserved for
    /// later probes.
    SharedReport send(const QString& name, const Profile& profile, double still_to_send_s,
                      Trace* trace = nullptr, std::optional<double> drain_s = {}) {
        const auto spare_s = [&] { return std::max(0.0, left_s() - profile.duration_s() - still_to_send_s); };
        if (error_ || !obstacle_.isEmpty()) {
            return nullptr;
        }
        if (unsettled_) {
            settled_ = prober_.settle(quick_ms_, std::min(1.5 * length_s_, spare_s())) && settled_;
        }
        const auto sent =
            prober_.is_stopped()
                ? Result<SharedReport>(nullptr)
                : prober_.send(
                      {name, profile,
                       std::min(drain_s.value_or(0.3 * length_s_ + options_.vu_length_s), spare_s())});
        if (prober_.is_stopped()) {
            obstacle_ = QObject::tr("The test was stopped before its end.");
            return nullptr;
        }
        if (!sent) {
            error_ = sent.error();
            return nullptr;
        }
        const Report& report = **sent;
        const Outcomes& outcomes = report.run.totals.completed_here;
        unsettled_ = outcomes.failures.of(Cause::Timeout) + outcomes.failures.of(Cause::Stopped) > 0;
        if (report.verdict.generator_limit) {
            obstacle_ = explain(*report.verdict.generator_limit);
        } else if (trace == &result_.x1 && outcomes.ok() == 0) {
            obstacle_ =
                QObject::tr(
                    "No VU succeeded at %1 VU/s. Try the request once to see why, or test a lower rate.")
                    .arg(format_number(rate_ / 2));
        }
        if (trace != nullptr) {
            *trace = trace_of(report.run);
        }
        if (on_probe_) {
            on_probe_(result_);
        }
        return obstacle_.isEmpty() ? *sent : nullptr;
    }

    Prober& prober_;
    const std::function<void(const Linearity&)>& on_probe_;
    LinearityOptions options_;
    double rate_;
    double began_s_;
    double length_s_ = 0;
    Linearity result_;
    double quick_ms_ = 0;
    /// The last probe left work in the server.
    bool unsettled_ = false;
    /// Every probe found the server at rest.
    bool settled_ = true;
    QString obstacle_;
    std::optional<Error> error_;
};

} // namespace

Result<> check(const LinearityOptions& options) {
    if (options.rate * options.probe_s() < 8) {
        return bad_input(QObject::tr("Probes of %1 at up to %2 VU/s hold too few VUs to compare. Raise the "
                                     "rate, or make them longer.")
                             .arg(format_duration(options.seconds), format_number(options.rate)));
    }
    return {};
}

Result<Linearity> test_linearity(Prober& prober, const LinearityOptions& options,
                                 const std::function<void(const Linearity&)>& on_probe) {
    return check(options).and_then([&] { return Experiment(prober, options, on_probe).run(); });
}

} // namespace kneepoint
