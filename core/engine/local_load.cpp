#include "core/engine/local_load.h"

#include "core/engine/login.h"
#include "core/engine/resources.h"

namespace kneepoint {
namespace {

/// Rows are dealt from the top, so a run of few VUs needs no login for the rest.
LoginRows rows_needed(const Plan& plan, const CompiledPlan& compiled, const LocalLoad::Options& options) {
    if (!compiled.logs_in_each_row) {
        return {};
    }
    const bool is_bounded = !is_closed(plan) && !has_own_loads(plan) && !options.may_be_steered &&
                            plan.data.front().order != DataSource::Order::Random;
    return {is_bounded ? total_profile(plan).total_vus() : INT64_MAX,
            compiled.data.front().rows.front()->own_share()};
}

} // namespace

Result<std::unique_ptr<LocalLoad>> LocalLoad::prepare(const Plan& plan, const Options& options,
                                                      const StopFlag& stop) {
    return compile_plan(plan, options.environment, stop, options.allowed_hosts, options.share)
        .and_then([&](CompiledPlan compiled) {
            const LoginRows rows = rows_needed(plan, compiled, options);
            return log_in(compiled, plan, stop, rows).map([&] {
                return std::make_unique<LocalLoad>(plan, std::move(compiled), options.share, rows);
            });
        });
}

LocalLoad::LocalLoad(Plan plan, CompiledPlan compiled, Share share, LoginRows rows)
    : plan_(std::move(plan)), compiled_(std::move(compiled)), share_(share),
      resources_(resources_for(plan_, compiled_, share.stride)), refresher_(compiled_, plan_, rows) {}

void LocalLoad::start() {
    // Lets the threads get ready, so that the first VUs are not late.
    start_at(Clock::now() + std::chrono::milliseconds(30));
}

void LocalLoad::start_at(Clock::time_point time) {
    runner_.emplace(plan_, compiled_, resources_, share_, time);
}

void LocalLoad::describe(RunInfo& info) const {
    const QString fault = refresher_.fault();
    info.resources = resources_;
    info.notes = notes_of(compiled_);
    info.duration_s = std::min(info.duration_s, to_seconds(compiled_.shared->load_end()));
    if (!fault.isEmpty()) {
        info.notes << QObject::tr("A login could not be renewed. %1").arg(fault);
    }
}

} // namespace kneepoint
