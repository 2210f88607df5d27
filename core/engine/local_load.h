#pragma once

#include "core/engine/load_source.h"
#include "core/engine/login.h"
#include "core/engine/runner.h"

namespace kneepoint {

/// Sends this machine's shard of a plan.
class LocalLoad final : public LoadSource {
public:
    struct Options {
        QProcessEnvironment environment;
        Share share;
        /// Empty allows any host.
        QStringList allowed_hosts;
        bool may_be_steered = false;
    };

    /// Reads the plan's files, resolves its names and sends its set-up.
    static Result<std::unique_ptr<LocalLoad>> prepare(const Plan& plan, const Options& options,
                                                      const StopFlag& stop);
    LocalLoad(Plan plan, CompiledPlan compiled, Share share, LoginRows rows);

    void start() override;
    void start_at(Clock::time_point time);
    Nanos stop_at(Nanos time) { return runner_->stop(time); }

    Nanos now() const override { return runner_->now(); }
    int sources() const override { return static_cast<int>(resources_.threads); }
    std::vector<Batch> collect(Nanos timeout) override { return runner_->collect(timeout); }
    Nanos stop() override { return stop_at(Nanos::zero()); }
    /// May be called before `start`.
    void describe(RunInfo& info) const override;
    Runner* steerable() override { return &*runner_; }

private:
    Plan plan_;
    CompiledPlan compiled_;
    Share share_;
    Resources resources_;
    LoginRefresher refresher_;
    std::optional<Runner> runner_;
};

} // namespace kneepoint
