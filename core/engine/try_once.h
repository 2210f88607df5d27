#pragma once

#include "core/engine/compiled_plan.h"

namespace kneepoint {

/// One exchange of a trial.
struct TriedRequest {
    NodeId step = NodeId::None;
    QString label;
    /// As it was sent, without the environment's values and the plan's credentials.
    QString request;
    /// 0 where no answer came.
    int status = 0;
    /// From the start of the step to the last byte.
    double time_ms = 0;
    Response content;
    NamedTexts extracted;
    /// Why the step failed. Empty where it did not.
    QString fault;
};

/// Sends the set-up and then each of `scenarios` once, just as a run would but with no pauses, up to the
/// first failure.
Result<std::vector<TriedRequest>> try_once(const Plan& plan, const std::vector<std::size_t>& scenarios,
                                           const QProcessEnvironment& environment, const StopFlag& stop);

/// "HTTP/1.1 200 OK · 21.3 ms · 3 bytes", or why there is no answer.
QString describe(const TriedRequest& response);
/// Each request, its answer and what was taken from it.
QString text_of(const std::vector<TriedRequest>& responses);

} // namespace kneepoint
