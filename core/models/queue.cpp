#include "core/base/format.h"
#include "core/models/fluid_queue.h"

#include <QObject>

namespace kneepoint {
namespace {

Response respond(const Parameters& parameters, const Profile& profile, double timeout_s) {
    Parameters plain = parameters;
    plain.burst = plain.slowdown = 0;
    return fluid_response(plain, profile, timeout_s);
}

std::vector<Parameters> starts(const Clues& clues) {
    Parameters start = clues.seen;
    start.queue = clues.most_waiting;
    return {start};
}

QString describe(const Parameters& parameters) {
    const QString rate = format_number(parameters.capacity);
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

extern const Model queue_model{.name = "queue",
                               .title = QT_TRANSLATE_NOOP("QObject", "queue"),
                               .respond = respond,
                               .starts = starts,
                               .free = {&Parameters::queue},
                               .describe = describe};

} // namespace kneepoint
