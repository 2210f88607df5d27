#pragma once

#include "core/plan/mean_vu.h"
#include "core/report/report.h"

namespace kneepoint {

/// One thing that a reader wants to know of a run, in a few words.
struct Answer {
    enum class Tone { Plain, Good, Bad };

    QString question;
    QString value;
    /// Stands beside the value, in small type.
    QString aside;
    QString sentence;
    Tone tone = Tone::Plain;
};

/// The breaking point, the load up to which the goals hold, and the cause.
std::array<Answer, 3> answers_of(const Report& report);
/// Whether the run passed, as one line for someone who reads no other.
Answer overall_answer(const Report& report);
/// "26 requests/s, or about 28 users at once". Without a length, only the requests.
QString restated(double vus_per_s, const VuSize& size, bool may_be_longer = false);

} // namespace kneepoint
