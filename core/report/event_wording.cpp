#include "core/report/event_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

QString describe(const EventEffect& effect) {
    const QString what =
        QObject::tr("\"%1\" at %2").arg(label_of(effect.event), format_duration(effect.event.time_s));
    const QString start = effect.fault.isEmpty() ? what : QObject::tr("%1 (%2)").arg(what, effect.fault);
    if (!effect.dip) {
        return QObject::tr("%1: too little load around it to judge.").arg(start);
    }
    if (!effect.disturbed) {
        return (effect.in_overload ? QObject::tr("%1: no effect that can be told from the overload.")
                                   : QObject::tr("%1: no effect."))
            .arg(start);
    }
    const QString dip = *effect.dip > 0
                            ? QObject::tr("throughput dipped %1%").arg(std::llround(100 * *effect.dip))
                            : QObject::tr("throughput did not dip");
    return effect.recovery_s ? QObject::tr("%1: %2; back to normal within %3.")
                                   .arg(start, dip, format_duration(std::ceil(*effect.recovery_s)))
                             : QObject::tr("%1: %2; not back to normal by the end.").arg(start, dip);
}

} // namespace kneepoint
