#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/session.h"

namespace kneepoint {

/// What a step that is no request did in a trial.
struct PassedStep {
    NodeId step = NodeId::None;
    /// Names the step too.
    QString line;
};

/// One request sent by `try_once`, and its response.
struct TriedRequest {
    NodeId step = NodeId::None;
    QString label;
    /// The request as sent, with environment values and the plan's credentials masked.
    QString request;
    /// 0 if there was no response.
    int status = 0;
    /// From the start of the step to the last byte.
    double time_ms = 0;
    Response content;
    NamedTexts extracted;
    /// Why the step failed. Empty if it succeeded.
    QString fault;
    /// The plan's credentials and environment values, which a server may echo.
    QStringList secrets;
    /// What the other steps did before it and, for the last request, after it.
    std::vector<PassedStep> steps_before;
    std::vector<PassedStep> steps_after;
    /// The VU's, once it had this response.
    CookieJar cookies;
    /// It is an embedded resource of the step's page.
    bool is_embedded = false;
    /// The server gave no response.
    bool is_unanswered = false;
    /// It failed, and the VU tried it again, or its page has failed for it.
    bool is_superseded = false;
};

/// The failure that a run would count, or null. A step that is no request has an entry too, if it failed.
const TriedRequest* first_failure(const std::vector<TriedRequest>& responses);

/// Sends the set-up and then each of `scenarios` once, as a run would. Stops after a VU that failed.
Result<std::vector<TriedRequest>> try_once(const Plan& plan, const std::vector<std::size_t>& scenarios,
                                           const QProcessEnvironment& environment, const StopFlag& stop);

/// "HTTP/1.1 200 OK · 21.3 ms · 3 bytes", or why there was no response.
QString describe(const TriedRequest& response);
/// Each request, its response and the values extracted from it.
QString text_of(const std::vector<TriedRequest>& responses);

} // namespace kneepoint
