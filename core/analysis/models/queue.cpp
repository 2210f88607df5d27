#include "core/analysis/models/fluid_queue.h"
#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

ModelResponse queue_response(const Parameters& parameters, const Profile& profile, double timeout_s) {
    Parameters plain = parameters;
    plain.burst = plain.slowdown = 0;
    return fluid_response(plain, profile, timeout_s);
}

QString describe_queue(const Parameters& parameters) {
    const QString rate = format_number(parameters.capacity);
    if (std::isfinite(parameters.proxy_timeout_s)) {
        return QObject::tr("Serves %1 VU/s. The rest wait, and a proxy gives up on them after %2.")
            .arg(rate, format_latency(std::round(1000 * parameters.proxy_timeout_s)));
    }
    if (std::isinf(parameters.queue)) {
        return QObject::tr("Serves %1 VU/s. The rest wait, in a queue that was never seen to fill.")
            .arg(rate);
    }
    if (parameters.queue < 1) {
        return QObject::tr("Serves %1 VU/s, with no queue; more are rejected.").arg(rate);
    }
    return QObject::tr("Serves %1 VU/s. Up to %2 wait, for up to %3; more are rejected.")
        .arg(rate, format_count(std::llround(parameters.queue)),
             format_latency(std::round(1000 * parameters.queue / parameters.capacity)));
}

} // namespace

extern const Model queue_model{
    .name = "queue",
    .title = QT_TRANSLATE_NOOP("QObject", "queue"),
    .respond = queue_response,
    .starts = [](const InitialEstimates& initial) { return std::vector{initial.seen}; },
    .free = {&Parameters::queue, &Parameters::proxy_timeout_s},
    .describe = describe_queue};

} // namespace kneepoint
