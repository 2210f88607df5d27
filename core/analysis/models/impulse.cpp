#include "core/analysis/models/model.h"

#include <Eigen/Core>

namespace kneepoint {
namespace {

constexpr int tap_count = 10;

/// y = h * x: the fairest linear model. What the taps do not add up to fails.
ModelResponse impulse_response(const Parameters& parameters, const Profile& profile,
                               const Client& /*client*/) {
    const std::vector<double> load = area_by_second(profile);
    const std::vector<double>& taps = parameters.taps;
    const double lost = std::max(0.0, 1 - std::reduce(taps.begin(), taps.end()));
    ModelResponse response;
    response.seconds.resize(load.size() + std::max<std::size_t>(1, taps.size()) - 1);
    for (std::size_t i = 0; i < load.size(); ++i) {
        response.seconds[i].planned = load[i];
        response.seconds[i].failed = lost * load[i];
        for (std::size_t lag = 0; lag < taps.size(); ++lag) {
            response.seconds[i + lag].ok += taps[lag] * load[i];
        }
    }
    return response;
}

/// Least squares with a light ridge and no negative tap, by coordinate descent.
std::vector<Parameters> impulse_starts(const InitialEstimates& initial) {
    using Taps = Eigen::Matrix<double, tap_count, 1>;
    Eigen::Matrix<double, tap_count, tap_count> gram = decltype(gram)::Zero();
    Taps target = Taps::Zero();
    Taps recent = Taps::Zero();
    for (const Second& second : initial.series) {
        recent.tail<tap_count - 1>() = recent.head<tap_count - 1>().eval();
        recent[0] = static_cast<double>(second.planned());
        gram += recent * recent.transpose();
        target += recent * static_cast<double>(second.completed_here.ok);
    }
    gram.diagonal().array() += 1e-3 * gram(0, 0) + 1e-9;
    Taps taps = Taps::Zero();
    for (int step = 0; step < 2000 * tap_count; ++step) {
        const int i = step % tap_count;
        taps[i] = std::max(0.0, taps[i] + (target[i] - gram.row(i).dot(taps)) / gram(i, i));
    }
    // No server completes more requests than it was sent.
    taps /= std::max(1.0, taps.sum());
    Parameters parameters{.taps = {taps.begin(), taps.end()}};
    while (!parameters.taps.empty() && parameters.taps.back() == 0) {
        parameters.taps.pop_back();
    }
    return {parameters};
}

} // namespace

extern const Model impulse_model{
    .id = ModelId::Impulse, .is_lti = true, .respond = impulse_response, .starts = impulse_starts};

} // namespace kneepoint
