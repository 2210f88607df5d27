#include "core/report/failure_wording.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

/// The end of a sentence that starts with "it".
QString describe_failure(Cause cause) {
    switch (cause) {
    case Cause::Timeout:
        return QObject::tr("times out");
    case Cause::Refused:
        return QObject::tr("refuses connections");
    case Cause::Reset:
        return QObject::tr("drops connections");
    case Cause::Check:
        return QObject::tr("gives responses that fail a check");
    default:
        break;
    }
    return cause == http_cause(503) ? QObject::tr("rejects with 503")
                                    : QObject::tr("fails with %1").arg(label_of(cause));
}

QString cure_for(Cause cause, const Plan& plan) {
    if (!plan.proxy.isEmpty() &&
        (cause == Cause::Refused || cause == http_cause(407) || cause == http_cause(401))) {
        return cause == Cause::Refused
                   ? QObject::tr("The proxy accepts no connection: check its host and port.")
                   : QObject::tr("Check the credentials, the proxy's too.");
    }
    if (plan.http == HttpVersion::Http2 &&
        (cause == Cause::Tls || cause == Cause::Protocol || cause == Cause::Reset)) {
        return QObject::tr("The server may not offer HTTP/2. Try the request once to see why.");
    }
    switch (cause) {
    case Cause::Refused:
        return QObject::tr(
            "Nothing accepts connections there: check that the server runs, and its host and port.");
    case Cause::Timeout:
        return QObject::tr("No response came in time: check the server, or raise the timeout.");
    case Cause::Tls:
        return QObject::tr("No TLS connection was made. Try the request once to see why.");
    case Cause::Reset:
    case Cause::Protocol:
        return QObject::tr("Check the port, and http:// against https://.");
    default:
        return is_auth_failure(cause) ? QObject::tr("Check the credentials.")
                                      : QObject::tr("Try the request once to see why.");
    }
}

} // namespace

bool is_auth_failure(Cause cause) {
    constexpr int permission_denied = 7;
    constexpr int unauthenticated = 16;
    return cause == http_cause(401) || cause == http_cause(403) || cause == grpc_cause(permission_denied) ||
           cause == grpc_cause(unauthenticated);
}

QString describe_symptoms(const Symptoms& symptoms) {
    QStringList stages;
    if (symptoms.queues) {
        stages << QObject::tr("queues");
    }
    if (symptoms.slows) {
        stages << (symptoms.collapses ? QObject::tr("collapses") : QObject::tr("slows down"));
    }
    if (symptoms.is_rate_limit && (is_http(*symptoms.failure) || is_grpc(*symptoms.failure))) {
        stages << QObject::tr(
                      "responds with %1: this is a rate limit, and the server behind it may take more")
                      .arg(label_of(*symptoms.failure).remove("HTTP "));
    } else if (symptoms.failure) {
        stages << describe_failure(*symptoms.failure);
    }
    return stages.isEmpty() ? QObject::tr("falls behind") : stages.join(QObject::tr(", then "));
}

QString failures_sentence(const Outcomes& outcomes) {
    for (const auto& [cause, count] : outcomes.failures.commonest_first()) {
        if (is_judged(cause)) {
            const QString share = format_percent(*error_rate(outcomes.ok(), outcomes.failures));
            return count == outcomes.failures.total_judged()
                       ? QObject::tr("%1 failed (%2).").arg(share, label_of(cause))
                       : QObject::tr("%1 failed (mostly %2).").arg(share, label_of(cause));
        }
    }
    return {};
}

QString likely_cure(const Run& run) {
    const Outcomes& outcomes = run.totals.completed_here;
    if (outcomes.ok() == 0 && outcomes.failures.total_judged() > 0 && !run.info.imported) {
        // Advice on reaching the server would mislead where it has responded.
        if (std::ranges::any_of(run.totals.traffic, [](const Traffic& step) {
                return step.of(StepCount::Opened) + step.of(StepCount::Events) > 0;
            })) {
            return QObject::tr("Try the plan once to see why.");
        }
        return cure_for(outcomes.failures.commonest_first().front().first, run.plan);
    }
    const bool is_spread =
        std::ranges::any_of(run.plan.resolve, [](const auto& entry) { return entry.second.size() > 1; });
    return is_spread && outcomes.failures.of(Cause::Refused) > 0
               ? QObject::tr("Check that the server listens on each address given in resolve.")
               : QString();
}

} // namespace kneepoint
