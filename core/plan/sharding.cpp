#include "core/plan/sharding.h"

#include "core/plan/scenarios.h"

#include <cmath>

namespace kneepoint {

std::vector<Share> shards_of(const Plan& plan, Share share) {
    std::vector<Share> shares;
    for (const LoadCurve& curve : load_curves(plan)) {
        shares.push_back(share);
        const std::int64_t assigned =
            curve.closed ? std::llround(curve.profile.peak()) : curve.profile.total_vus();
        share.offset =
            (share.offset + share.stride - static_cast<int>(assigned % share.stride)) % share.stride;
    }
    return shares;
}

} // namespace kneepoint
