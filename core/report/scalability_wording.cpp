#include "core/report/scalability_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

QString format_users(double users) {
    return std::llround(users) == 1 ? QObject::tr("1 user")
                                    : QObject::tr("%1 users").arg(format_count(std::llround(users)));
}

QString describe_usl(const Scalability& found) {
    const Usl& law = *found.usl;
    const QString coefficients =
        QObject::tr("contention α %1, coherency β %2")
            .arg(number_locale().toString(law.alpha, 'g', 3), number_locale().toString(law.beta, 'g', 3));
    if (!found.usl_fits) {
        return QObject::tr("USL fits this server poorly (%1): go by the measured points.").arg(coefficients);
    }
    const QString fit =
        QObject::tr("USL: one user gets %1 VU/s; %2.").arg(format_number(law.gamma), coefficients);
    const auto peak = law.peak_users();
    return peak && *peak <= 2 * found.points.back().users
               ? QObject::tr("%1 Its smooth curve peaks at %2.").arg(fit, format_users(*peak))
               : fit;
}

} // namespace kneepoint
