#include "core/engine/try_once.h"

#include "core/base/format.h"
#include "core/engine/connection_pool.h"
#include "core/engine/wait.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

class Witness final : public Connection::Listener {
public:
    void connected(Nanos /*handshake*/) override {}
    void secured(Nanos /*handshake*/) override {}
    void set_room(Connection& /*connection*/, bool /*has_room*/) override {}
    void closed(Connection& /*connection*/) override {}

    void exchange_ended(Exchange& /*exchange*/, const Ending& result) override {
        ending = result;
        ended_at = Clock::now();
    }

    std::optional<Ending> ending;
    Clock::time_point ended_at;
};

QString explain(const Ending& ending, const Endpoint& endpoint, double timeout_s) {
    const QString place = QObject::tr("%1, port %2,").arg(endpoint.host, QString::number(endpoint.port));
    switch (ending.failure.value_or(Cause::Refused)) {
    case Cause::Timeout:
        return QObject::tr("%1 gave no whole answer within %2. Check the server, or raise the timeout.")
            .arg(place, format_duration(timeout_s));
    case Cause::Tls:
        if (ending.detail.contains("mismatch")) {
            return QObject::tr("%1 has a certificate for another name. Put that name in the URL, and resolve "
                               "it to this address.")
                .arg(place);
        }
        if (ending.detail.contains("application protocol") && endpoint.version == HttpVersion::Http2) {
            return QObject::tr("%1 does not offer HTTP/2. Use HTTP/1.1.").arg(place);
        }
        return QObject::tr("%1 gave no trusted TLS connection: %2. Check that it speaks HTTPS; for a private "
                           "certificate, name its CA file.")
            .arg(place, ending.detail);
    case Cause::Protocol:
        return (endpoint.version == HttpVersion::Http2
                    ? QObject::tr(
                          "%1 did not answer in HTTP/2. Try HTTP/1.1, and check http:// against https://.")
                    : QObject::tr(
                          "%1 did not answer in HTTP/1.1. Check the port, and http:// against https://."))
            .arg(place);
    case Cause::Reset:
        return QObject::tr(
                   "%1 closed the connection before its answer was whole. Check http:// against https://.")
            .arg(place);
    default:
        return QObject::tr("%1 cannot be reached: %2. Check that the server is running there.")
            .arg(place, ending.detail);
    }
}

QString printable(const QByteArray& bytes) {
    static const QRegularExpression control("[\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f]");
    return QString::fromUtf8(bytes)
        .replace("\r\n", "\n")
        .replace(control, QString(QChar::ReplacementCharacter));
}

} // namespace

Result<Answer> try_once(const Plan& plan, std::size_t request, const QProcessEnvironment& environment,
                        const StopFlag& stop) {
    const auto script = prepare_script(plan, environment, stop);
    if (!script) {
        return failure_of(script);
    }
    const Step& step = script->steps.at(request);
    const Endpoint& endpoint = script->endpoints[step.endpoint];
    Answer answer;
    Witness witness;
    Exchange exchange{.message = &step.message, .copy = &answer.content};
    ConnectionPool pool(script->endpoints, 1, witness);
    const Clock::time_point began = Clock::now();
    pool.acquire(step.endpoint, nullptr)->send(exchange);
    wait_until([&] { return witness.ending.has_value(); }, script->timeout, stop);

    const Ending ending = witness.ending.value_or(Ending{.failure = Cause::Timeout});
    if (ending.status == 0) {
        return cannot_run(explain(ending, endpoint, plan.timeout_s));
    }
    answer.status = ending.status;
    answer.time_ms = to_ms(witness.ended_at - began);
    return answer;
}

QString describe(const Answer& answer) {
    return QObject::tr("%1 · %2 · %3 bytes")
        .arg(printable(answer.content.status_line).trimmed(), format_latency(answer.time_ms),
             format_count(answer.content.body_size));
}

QString text_of(const Answer& answer) {
    const AnswerCopy& content = answer.content;
    QString text;
    for (const auto& [name, value] : content.headers) {
        text += printable(name + ": " + value) + '\n';
    }
    text += '\n';
    if (content.body.contains('\0')) {
        return text + QObject::tr("(The body is not text.)");
    }
    text += printable(content.body);
    if (content.body_size > content.body.size()) {
        text += QObject::tr("\n(Only the first %1 KB are shown.)").arg(AnswerCopy::body_limit >> 10);
    }
    return text;
}

} // namespace kneepoint
