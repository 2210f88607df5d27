#pragma once

#include "core/monitor/probe.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace kneepoint {

/// Reads a run's sources, each on a thread of its own, so that none can hold up the load or another.
class Monitors {
public:
    /// Begins to read at once. It fails only for a fault in the plan, and never for one of a source.
    static Result<std::unique_ptr<Monitors>> start(const std::vector<Monitor>& monitors, const Plan& plan,
                                                   const QProcessEnvironment& environment);
    ~Monitors();
    Q_DISABLE_COPY_MOVE(Monitors)

    /// Waits for about a second, in which the sources show the server with no load.
    void watch_idle(const StopFlag& stop);
    void set_load_start(Clock::time_point start);
    /// The readings since the last call, with times from the start of the load.
    std::vector<Reading> take();
    /// Has each source read once more, if it responds soon.
    void finish();

private:
    struct Source {
        int index = 0;
        QString name;
        double interval_s = 1;
        std::unique_ptr<MetricProbe> probe;
        MetricLedger ledger;
    };

    Monitors() = default;
    void watch(Source& source);
    /// Returns the trouble that it had.
    Reading::Trouble read(Source& source);
    /// False once the run has ended.
    bool sleep_until(Clock::time_point time);

    Clock::time_point origin_ = Clock::now();
    StopFlag stop_ = false;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Clock::time_point> load_start_;
    bool is_ending_ = false;
    std::size_t idle_read_ = 0;
    std::size_t ended_ = 0;
    std::vector<Reading> readings_;
    std::vector<std::jthread> threads_;
};

} // namespace kneepoint
