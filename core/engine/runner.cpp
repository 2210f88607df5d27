#include "core/engine/runner.h"

#include "core/engine/vu_driver.h"
#include "core/engine/worker.h"
#include "core/plan/plan_load.h"
#include "core/plan/sharding.h"
#include "core/platform/system.h"

namespace kneepoint {

std::vector<ArrivalStream> streams_for(const Plan& plan, Share own) {
    const std::vector<Share> shares = shards_of(plan, own);
    std::vector<ArrivalStream> streams;
    for (const LoadStream& load : load_streams(plan)) {
        const Share share = shares[streams.size()];
        streams.push_back({load.closed ? make_closed_arrivals(load.profile, share)
                                       : make_open_arrivals(load.profile, load.spacing, load.seed, share),
                           load.scenario, share});
    }
    return streams;
}

Runner::Runner(const Plan& plan, const CompiledPlan& compiled, const Resources& resources, Share share,
               Clock::time_point start)
    : link_(start) {
    const auto count = static_cast<int>(resources.threads);
    for (int index = 0; index < count; ++index) {
        // Each worker takes every count-th VU of this machine's shard, whatever the other machines' thread
        // counts.
        const Share own{share.offset + share.stride * index, share.stride * count};
        const WorkerSetup setup{index, own, (resources.max_connections + count - 1 - index) / count,
                                from_seconds(duration_s(plan)), streams_for(plan, own)};
        threads_.push_back(start_thread(
            "worker", [this, setup, &compiled] { run_worker(compiled, setup, link_, *make_reactor()); }));
    }
}

Runner::~Runner() {
    stop(Nanos::zero());
}

Nanos Runner::soon() const {
    return std::max(Nanos::zero(), link_.now() + 2 * longest_between_turns);
}

Nanos Runner::stop(Nanos time) {
    link_.stop_at(std::max(time, soon()));
    return link_.stop_time();
}

} // namespace kneepoint
