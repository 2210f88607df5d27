#include "core/plan/sharding.h"

#include "core/plan/plan_load.h"

#include <cmath>

namespace kneepoint {

std::vector<Share> shards_of(const Plan& plan, Share share) {
    std::vector<Share> shares;
    for (const LoadStream& stream : load_streams(plan)) {
        shares.push_back(share);
        const std::int64_t assigned =
            stream.closed ? std::llround(stream.profile.peak()) : stream.profile.total_vus();
        share.offset =
            (share.offset + share.stride - static_cast<int>(assigned % share.stride)) % share.stride;
    }
    return shares;
}

} // namespace kneepoint
