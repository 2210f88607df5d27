#pragma once

#include "core/experiments/prober.h"

namespace kneepoint {

struct LinearityOptions {
    /// The highest rate that is tested.
    double rate = 0;
    /// The length of a probe.
    double seconds = 10;

    /// How long one VU takes, as far as that is known beforehand: see `longest_think_s`.
    double vu_length_s = 0;

    /// Each load has to last well beyond its first VUs' ends.
    double probe_s() const { return seconds + 4 * vu_length_s; }
    double longest_s() const { return 6 * (probe_s() + vu_length_s); }
    double max_vus() const { return rate * (4.5 * probe_s() + 0.25); }
};

/// VUs in each slice of one probe: sent by planned time, and ok by completion time.
struct Trace {
    std::vector<double> sent;
    std::vector<double> ok;
};

/// One property that a linear, time-invariant server has.
struct Property {
    /// Unset if the evidence is too weak.
    std::optional<bool> holds;
    /// By how many VUs the two sides differed, and how many chance explains.
    std::optional<double> deviation;
    std::optional<double> allowed;
    QString sentence;
};

struct Linearity {
    LinearityOptions options;
    std::optional<bool> linear;
    Wording wording;
    Property additivity;
    Property scaling;
    Property time_invariance;
    /// Whether the server also kept up with the full rate for the remaining time, which a burst allowance
    /// alone would not achieve.
    Property endurance;
    /// The share of a short burst that completed ok in each slice.
    std::vector<double> impulse_response;
    QString impulse_sentence;

    /// x1 is half the rate throughout, and x2 the same from `inner_from_s` to `inner_to_s`. x3 is their sum,
    /// and x4 is x3 after `shift_s`. A probe that was not sent is empty.
    Trace x1, x2, x3, x4;
    double vu_length_s = 0;
    double inner_from_s = 0;
    double inner_to_s = 0;
    double shift_s = 0;

    bool any_succeeded() const {
        return std::reduce(x1.ok.begin(), x1.ok.end()) +
                   std::reduce(impulse_response.begin(), impulse_response.end()) >
               0;
    }
};

Result<> check(const LinearityOptions& options);

/// An error means that a probe could not be sent. `on_probe` gets the results so far after each probe.
Result<Linearity> test_linearity(Prober& prober, const LinearityOptions& options,
                                 const std::function<void(const Linearity&)>& on_probe = {});

} // namespace kneepoint
