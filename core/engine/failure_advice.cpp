#include "core/engine/failure_advice.h"

#include "core/base/format.h"

namespace kneepoint {

QString explain(const ExchangeResult& ending, const QUrl& url, const Plan& plan) {
    const QString place = QObject::tr("%1, port %2,").arg(url.host(), QString::number(port_of(url)));
    if (ending.failure && is_http(*ending.failure)) {
        return QObject::tr("The proxy responded with %1 when asked for a tunnel to %2.")
            .arg(label_of(*ending.failure), place.chopped(1));
    }
    switch (ending.failure.value_or(Cause::Refused)) {
    case Cause::Timeout:
        return QObject::tr("%1 gave no complete response within %2. Check the server, or raise the timeout.")
            .arg(place, format_duration(plan.timeout_s));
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
        return (plan.http == HttpVersion::Http2
                    ? QObject::tr(
                          "%1 did not respond in HTTP/2. Try HTTP/1.1, and check http:// against https://.")
                    : QObject::tr(
                          "%1 did not respond in HTTP/1.1. Check the port, and http:// against https://."))
            .arg(place);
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

} // namespace kneepoint
