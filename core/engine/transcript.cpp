#include "core/engine/transcript.h"

#include "core/engine/compiled_plan.h"
#include "core/plan/secrets.h"
#include "core/protocols/http/body_decoding.h"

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

/// How much of a request or a response is searched for what one repeats of the other.
constexpr qsizetype longest_echo = 64 << 10;

/// The values of a body in JSON, XML or a form, and all of any other body. Names are left out, since an error
/// that says which field is wrong should stay readable.
QStringList values_in_body(const QString& body) {
    static const QRegularExpression json_value(
        R"re("(?:[^"\\]++|\\.)*+"\s*:(*SKIP)(*FAIL)|(?|"((?:[^"\\]++|\\.)*+)|([\d.]{4,})))re");
    static const QRegularExpression xml_value(R"re((?|CDATA\[([^\]]*+)|>([^<]++)|="([^"]*+)))re");
    static const QRegularExpression form_value("=([^&]*+)");
    static const QRegularExpression form_start(R"(^[\w.%\[\]-]+=)");
    const QStringView start = QStringView(body).trimmed().left(1);
    const QRegularExpression* value = start == u"{" || start == u"[" ? &json_value
                                      : start == u"<"                ? &xml_value
                                      : body.contains(form_start)    ? &form_value
                                                                     : nullptr;
    if (value == nullptr) {
        return {body};
    }
    QStringList values;
    for (const auto& match : value->globalMatch(body)) {
        values << match.captured(1);
    }
    return values;
}

/// What a server's error page must not repeat of a request.
QStringList private_values_of(const MessageParts& request) {
    QStringList values = private_values_in(request.url.whole().toString(QUrl::FullyEncoded));
    for (const Header& header : request.headers) {
        if (!is_harmless_header(header.name)) {
            values << credentials_in(header.value);
        }
    }
    return values + values_in_body(QString::fromUtf8(request.body.start(longest_echo)));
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
    for (const auto& [name, value] : response.headers.all()) {
        text +=
            printable(QByteArray().append(QByteArrayView(name)).append(": ").append(QByteArrayView(value))) +
            '\n';
    }
    const auto decoded = decoded_body(response);
    return text + '\n' +
           (decoded ? text_of_body(*decoded, decoded->size())
                    : text_of_body(response.body, response.body_size));
}

QString text_of(const MessageParts& request, const QStringList& secrets) {
    // A WebSocket's message has no method, and is only its body.
    QString text;
    if (!request.method.isEmpty()) {
        text = request.method + ' ' + request.url.whole().toString(QUrl::FullyEncoded) + '\n';
        for (const Header& header : request.headers) {
            text += header.name + ": " + header.value + '\n';
        }
    }
    if (request.body.size_for() == 0) {
        return masked(text, secrets);
    }
    // Truncate only after masking, or the start of a secret could remain visible.
    const QByteArray body = request.body.start(16384);
    const QString shown = masked(text_of_body(body, request.body.size_for()), secrets);
    constexpr qsizetype longest = 4096;
    return masked(text, secrets) + (text.isEmpty() ? "" : "\n") +
           (shown.size() > longest ? shown.left(longest) + "…" : shown) + '\n';
}

Example example_of(const Vu& vu, const CompiledPlan& compiled, const CheckOutcome& outcome) {
    constexpr qsizetype longest = 2000;
    const Session& session = vu.whole->session;
    QStringList secrets = compiled.secrets;
    for (const std::optional<Value>& value : session.values) {
        secrets << value.value_or("").text().left(longest_echo);
    }
    for (const Value::Member& other : session.other_values) {
        secrets << other.value.text().left(longest_echo);
    }
    for (const Cookie& cookie : session.cookies.all()) {
        secrets << QString::fromStdString(cookie.value);
    }
    // The step's own request counts too, since a redirect may have replaced it.
    Random unused;
    secrets << private_values_of(compiled.steps[vu.step]
                                     .request.fill({session.values, {.random = &unused}})
                                     .value_or(MessageParts()))
            << (vu.own() != nullptr ? private_values_of(vu.own()->parts) : QStringList());
    const QString reason = shareable(outcome.reason, compiled.secrets) +
                           (outcome.actual.isEmpty() ? QString() : ' ' + shareable(outcome.actual, secrets));
    // Mask more than is kept, or the start of a secret could remain visible.
    const QString whole =
        (printable(vu.response.status_line) + '\n' + text_of(vu.response)).left(longest_echo);
    for (const CompiledData& data : compiled.data) {
        secrets << data.secret_cells.found_in(whole);
    }
    const QString text = vu.response.status_line.isEmpty() ? QString() : shareable_response(whole, secrets);
    return {vu.step, *outcome.failure, to_seconds(vu.planned), reason,
            text.size() > longest ? text.left(longest) + "…" : text.trimmed()};
}

} // namespace kneepoint
