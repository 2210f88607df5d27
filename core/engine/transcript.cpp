#include "core/engine/transcript.h"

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

} // namespace kneepoint
