#pragma once

#include "core/run/execute.h"

namespace kneepoint {

/// How long it can take to cancel a probe's last requests.
constexpr double overrun_s = 0.55;

struct Probe {
    QString name;
    Profile profile;
    /// How long to wait for responses after the load.
    double drain_s = 0;
    /// Whether to store the probe as a run. Only such a probe has the plan's monitors.
    bool keep = false;
    /// Requests wait for as long as it takes, and are not retried, so that overload shows as a plain queue.
    bool is_patient = false;
    /// Ends the probe early, once it holds for the report so far.
    std::function<bool(const Report&)> ends_when;
};

/// What an experiment needs of a server: a real one, or a simulated one in tests.
class Prober {
public:
    virtual ~Prober() = default;

    virtual Result<SharedReport> send(const Probe& probe) = 0;
    /// Waits until a single request succeeds within `quick_ms`, since the server may still be working on
    /// requests that timed out. Returns false if that takes longer than `limit_s`.
    virtual bool settle(double quick_ms, double limit_s) = 0;
    virtual double elapsed_s() const = 0;
    virtual bool is_stopped() const = 0;
};

/// The think time within the plan's longest VU. Probes are lengthened by it.
double longest_think_s(const Plan& plan);

/// How long a VU takes under light load, in whole seconds: `think_s` plus the lowest latency in `light`.
double vu_length_s(const Run& light, double think_s);

/// The latency below which the server counts as recovered, given a run under light load.
double quick_ms_of(const Run& light);

/// Sends a plan's requests in evenly spaced probes. The plan's own profile and events play no part.
class LiveProber final : public Prober {
public:
    struct Options {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        /// Probes with `keep` are stored in its history, if it says `in_history`.
        StoreOptions storing;
        /// Gets the probe's report so far, and its path if it is stored. A probe's last call has its final
        /// report.
        std::function<void(const SharedReport&, const QString& path)> on_progress;
        Watching watching;
    };

    LiveProber(Plan plan, Options options, const StopFlag& stop);

    Result<SharedReport> send(const Probe& probe) override;
    bool settle(double quick_ms, double limit_s) override;
    double elapsed_s() const override { return to_seconds(Clock::now() - began_); }
    bool is_stopped() const override { return stop_; }

    /// What became of the probe whose report this is.
    Stored stored(const Report& probe) const;

private:
    Plan plan_;
    Options options_;
    /// By the probe's name.
    std::map<QString, Stored> stored_;
    double last_peak_ = 1;
    const StopFlag& stop_;
    Clock::time_point began_ = Clock::now();
};

} // namespace kneepoint
