#include "core/engine/local_load.h"

#include "core/engine/login.h"
#include "core/engine/resources.h"

#include <numeric>

namespace kneepoint {
namespace {

/// The data rows that this shard must log in for. VU number n takes row n modulo the row count, and a shard
/// has every `stride`-th number.
LoginRows rows_needed(const Plan& plan, const CompiledPlan& compiled, const LocalLoad::Options& options) {
    const auto rows = static_cast<std::int64_t>(compiled.data.rows());
    const bool is_bounded = !is_closed(plan) && !has_own_loads(plan) && !options.may_be_steered;
    const std::int64_t numbers = is_bounded ? total_profile(plan).total_vus() : INT64_MAX;
    const auto stride = static_cast<int>(
        numbers <= rows ? options.share.stride : std::gcd<std::int64_t>(rows, options.share.stride));
    return {numbers, {options.share.offset % stride, stride}};
}

} // namespace

Result<std::unique_ptr<LocalLoad>> LocalLoad::prepare(const Plan& plan, const Options& options,
                                                      const StopFlag& stop) {
    return compile_plan(plan, options.environment, stop, options.allowed_hosts)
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
    info.notes = fault.isEmpty() ? QStringList()
                                 : QStringList(QObject::tr("A login could not be renewed. %1").arg(fault));
}

} // namespace kneepoint
