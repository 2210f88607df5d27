#include "core/engine/transcript.h"

#include "core/base/format.h"
#include "core/engine/compiled_plan.h"
#include "core/plan/secrets.h"

namespace kneepoint {
namespace {

constexpr qsizetype max_shown = 256 << 10;

QString text_of_body(const QByteArray& body, qint64 size) {
    if (body.left(max_shown).contains('\0')) {
        return QObject::tr("(The body is not text.)");
    }
    return printable(body.left(max_shown)) + (size > std::min(body.size(), max_shown)
                                                  ? QObject::tr("\n(Only the start is shown.)")
                                                  : QString());
}

} // namespace

QString printable(const QByteArray& bytes) {
    static const QRegularExpression control("[\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f]");
    return QString::fromUtf8(bytes)
        .replace("\r\n", "\n")
        .replace(control, QString(QChar::ReplacementCharacter));
}

QString text_of(const Response& response) {
    QString text;
    for (const auto& [name, value] : response.headers) {
        text += printable(name + ": " + value) + '\n';
    }
    const auto decoded = response.decoded_body();
    return text + '\n' +
           (decoded ? text_of_body(*decoded, decoded->size())
                    : text_of_body(response.body, response.body_size));
}

QString text_of(const MessageParts& request, const QStringList& secrets) {
    QString text = request.method + ' ' + request.url.toString(QUrl::FullyEncoded) + '\n';
    for (const Header& header : request.headers) {
        text += header.name + ": " + header.value + '\n';
    }
    if (request.body.text.isEmpty()) {
        return masked(text, secrets);
    }
    // Truncate only after masking, or the start of a secret could remain visible.
    const QByteArray body = request.body.text.left(16384);
    const QString shown = masked(text_of_body(body, request.body.text.size()), secrets);
    constexpr qsizetype longest = 4096;
    return masked(text, secrets) + '\n' + (shown.size() > longest ? shown.left(longest) + "…" : shown) + '\n';
}

Example example_of(const Vu& vu, const CompiledPlan& compiled, Cause cause, const QString& reason) {
    constexpr qsizetype longest = 2000;
    QStringList secrets = compiled.secrets;
    std::ranges::transform(vu.session.values, std::back_inserter(secrets), &Value::text);
    for (const QNetworkCookie& cookie : vu.session.cookies) {
        secrets << QString::fromUtf8(cookie.value());
    }
    std::mt19937_64 unused;
    const auto request =
        vu.own ? vu.own->parts : compiled.steps[vu.step].request.fill({vu.session.values, 0, unused});
    for (const Header& header : request.value_or(MessageParts()).headers) {
        secrets << (is_secret_name(header.name) ? header.value.section(' ', -1) : QString());
    }
    Response response = vu.response;
    for (auto& [name, value] : response.headers) {
        if (name.compare("Set-Cookie", Qt::CaseInsensitive) == 0) {
            secrets << QString::fromUtf8(value).section(';', 0, 0).section('=', 1);
            value = value.left(value.indexOf('=') + 1) + "•••";
        } else if (is_secret_name(name)) {
            secrets << QString::fromUtf8(value);
            value = "•••";
        }
    }
    // Truncate only after masking, or the start of a secret could remain visible.
    const QString text = response.status_line.isEmpty()
                             ? QString()
                             : masked(printable(response.status_line) + '\n' + text_of(response), secrets);
    return {vu.step, cause, to_seconds(vu.planned), masked(reason, compiled.secrets),
            text.size() > longest ? text.left(longest) + "…" : text.trimmed()};
}

QString explain(const Ending& ending, const QUrl& url, const Plan& plan) {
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
