#include "core/analysis/models/model.h"
#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

/// y = min(x, q): the simplest true picture of a server, and not a linear one.
ModelResponse saturation_response(const Parameters& parameters, const Profile& profile,
                                  double /*timeout_s*/) {
    const double kept = 1 - parameters.failure_share;
    std::vector<double> ok = area_by_second(profile.capped_at(parameters.capacity / kept));
    std::ranges::transform(ok, ok.begin(), [&](double served) { return served * kept; });
    return instant_response(profile, ok);
}

QString describe_saturation(const Parameters& parameters) {
    return std::isinf(parameters.capacity) ? QObject::tr("Serves all that was tried.")
                                           : QObject::tr("Serves up to %1 VU/s and fails the rest at once.")
                                                 .arg(format_number(parameters.capacity));
}

} // namespace

extern const Model saturation_model{
    .name = "saturation",
    .title = QT_TRANSLATE_NOOP("QObject", "saturation"),
    .respond = saturation_response,
    .starts =
        [](const InitialEstimates& initial) {
            const Parameters& seen = initial.seen;
            return std::vector<Parameters>{{seen.capacity, seen.failure_share, seen.light_ms}};
        },
    .describe = describe_saturation};

} // namespace kneepoint
