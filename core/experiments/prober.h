#pragma once

#include "core/run/execute.h"

namespace kneepoint {

/// What cutting a probe's last answers short can take.
constexpr double overrun_s = 0.55;

struct Probe {
    QString name;
    Profile profile;
    /// How long to wait for answers after the load.
    double patience_s = 0;
    /// Whether it is a run worth storing.
    bool keep = false;
};

/// What an experiment needs of a server: a real one, or a simulated one in tests.
class Prober {
public:
    virtual ~Prober() = default;

    virtual Result<SharedReport> send(const Probe& probe) = 0;
    /// Waits until a single request succeeds within `quick_ms`, since work that timed out is still in the
    /// server. False if that takes longer than `limit_s`.
    virtual bool settle(double quick_ms, double limit_s) = 0;
    virtual double elapsed_s() const = 0;
    virtual bool is_stopped() const = 0;
};

/// The think time within the plan's longest VU, by which a probe must be longer.
double longest_think_s(const Plan& plan);

/// The whole seconds that a VU takes under light load: `think_s`, and its latency in this run.
double vu_length_s(const Run& light, double think_s);

/// What counts as quick again, for a server that gave this run under light load.
double quick_ms_of(const Run& light);

/// Sends a plan's requests in evenly spaced probes. The plan's own profile and events play no part.
class LiveProber final : public Prober {
public:
    struct Options {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        /// Gives the path for a probe that is to be kept. Without it, none is stored.
        std::function<QString()> store_path;
        /// With the probe's path, if it is stored. The last call for a probe has its final report.
        std::function<void(const SharedReport&, const QString& path)> on_progress;
    };

    LiveProber(Plan plan, Options options, const StopFlag& stop);

    Result<SharedReport> send(const Probe& probe) override;
    bool settle(double quick_ms, double limit_s) override;
    double elapsed_s() const override { return to_seconds(Clock::now() - began_); }
    bool is_stopped() const override { return stop_; }

private:
    Plan plan_;
    Options options_;
    double last_peak_ = 1;
    const StopFlag& stop_;
    Clock::time_point began_ = Clock::now();
};

} // namespace kneepoint
