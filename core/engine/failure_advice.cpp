#include "core/engine/failure_advice.h"

#include "core/base/format.h"
#include "core/plan/masking.h"

namespace kneepoint {
namespace {

/// `place` ends with a comma.
QString explain(const ExchangeResult& ending, const QString& place, Nanos timeout, const Endpoint& endpoint,
                const Plan& plan) {
    if (ending.failure && is_http(*ending.failure)) {
        return QObject::tr("The proxy responded with %1 when asked for a tunnel to %2.")
            .arg(label_of(*ending.failure), place.chopped(1));
    }
    switch (ending.failure.value_or(Cause::Refused)) {
    case Cause::Timeout:
        return QObject::tr("%1 gave no complete response within %2. Check the server, or raise the timeout.")
            .arg(place, format_duration(to_seconds(timeout)));
    case Cause::Tls:
        if (ending.detail.contains("mismatch")) {
            return QObject::tr("%1 has a certificate for another name. Put that name in the URL, and resolve "
                               "it to this address.")
                .arg(place);
        }
        if (ending.detail.contains("application protocol") && plan.http == HttpVersion::Http2) {
            return QObject::tr("%1 does not offer HTTP/2. Use HTTP/1.1.").arg(place);
        }
        return QObject::tr("%1 gave no trusted TLS connection: %2. Check that it speaks HTTPS; for a private "
                           "certificate, name its CA file.")
            .arg(place, ending.detail);
    case Cause::Protocol:
        if (endpoint.protocol != Protocol::Http) {
            return (QObject::tr("%1 did not respond in %2. Check the port, and whether it needs TLS. %3")
                        .arg(place, endpoint.protocol == Protocol::Grpc ? "gRPC" : "WebSocket",
                             ending.detail))
                .trimmed();
        }
        return (plan.http == HttpVersion::Http2
                    ? QObject::tr(
                          "%1 did not respond in HTTP/2. Try HTTP/1.1, and check http:// against https://.")
                    : QObject::tr(
                          "%1 did not respond in HTTP/1.1. Check the port, and http:// against https://."))
                   .arg(place) +
               (ending.detail.isEmpty() ? QString() : ' ' + ending.detail);
    case Cause::Reset:
        return QObject::
            tr("%1 closed the connection before its response was complete. Check http:// against https://.")
                .arg(place);
    default:
        return (plan.proxy.isEmpty()
                    ? QObject::tr("%1 cannot be reached: %2. Check that the server is running there.")
                    : QObject::tr("The proxy for %1 cannot be reached: %2. Check its address."))
            .arg(place, ending.detail);
    }
}

QString place_of(const Vu& vu, const CompiledPlan& compiled) {
    const QUrl url =
        vu.own() != nullptr ? vu.own()->parts.url.whole() : compiled.steps[vu.step].request.url();
    const QString host =
        vu.endpoint < compiled.endpoints.size() ? compiled.endpoints[vu.endpoint].shown_host : url.host();
    return host == url.host() ? QObject::tr("%1, port %2,").arg(host, QString::number(port_of(url)))
                              : QObject::tr("The server, %1,").arg(host);
}

} // namespace

QString why_failed(const Vu& vu, const CompiledPlan& compiled, const Plan& plan) {
    const ExchangeResult& ending = vu.ending;
    const CheckOutcome& outcome = vu.outcome;
    const CompiledStep& step = compiled.steps[vu.step];
    if (ending.failure && !step.socket_message &&
        (ending.failure != Cause::Timeout || outcome.reason.isEmpty())) {
        return explain(ending, place_of(vu, compiled), compiled.timeouts[step.timeout],
                       compiled.endpoints[step.endpoint], plan);
    }
    if (!outcome.reason.isEmpty()) {
        return shareable(outcome.reason, compiled.secrets);
    }
    return is_http(*outcome.failure) ? QObject::tr("The status is %1.").arg(ending.status)
                                     : QObject::tr("It ended with: %1.").arg(label_of(*outcome.failure));
}

} // namespace kneepoint
