#include "core/engine/transcript.h"

#include "core/engine/script.h"
#include "core/plan/secrets.h"

namespace kneepoint {
namespace {

constexpr qsizetype most_shown = 256 << 10;

QString text_of_body(const QByteArray& body, qint64 size) {
    if (body.left(most_shown).contains('\0')) {
        return QObject::tr("(The body is not text.)");
    }
    return printable(body.left(most_shown)) + (size > std::min(body.size(), most_shown)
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

QString text_of(const AnswerCopy& answer) {
    QString text;
    for (const auto& [name, value] : answer.headers) {
        text += printable(name + ": " + value) + '\n';
    }
    const auto decoded = answer.decoded_body();
    return text + '\n' +
           (decoded ? text_of_body(*decoded, decoded->size()) : text_of_body(answer.body, answer.body_size));
}

QString text_of(const MessageParts& request) {
    QString text = request.method + ' ' + request.url.toString(QUrl::FullyEncoded) + '\n';
    for (const Header& header : request.headers) {
        text += header.name + ": " + header.value + '\n';
    }
    return request.body.text.isEmpty()
               ? text
               : text + '\n' + text_of_body(request.body.text.left(4096), request.body.text.size()) + '\n';
}

Example example_of(const Vu& vu, const Script& script, Cause cause, const QString& reason) {
    constexpr qsizetype longest = 2000;
    QStringList secrets = script.secrets + QStringList(vu.session.values.begin(), vu.session.values.end());
    for (const QNetworkCookie& cookie : vu.session.cookies) {
        secrets << QString::fromUtf8(cookie.value());
    }
    std::mt19937_64 unused;
    const auto request =
        vu.own ? vu.own->parts : script.steps[vu.step].request.fill({vu.session.values, 0, unused});
    for (const Header& header : request.value_or(MessageParts()).headers) {
        secrets << (is_secret_name(header.name) ? header.value.section(' ', -1) : QString());
    }
    AnswerCopy answer = vu.answer;
    for (auto& [name, value] : answer.headers) {
        if (name.compare("Set-Cookie", Qt::CaseInsensitive) == 0) {
            secrets << QString::fromUtf8(value).section(';', 0, 0).section('=', 1);
            value = value.left(value.indexOf('=') + 1) + "•••";
        } else if (is_secret_name(name)) {
            secrets << QString::fromUtf8(value);
            value = "•••";
        }
    }
    // Cut only afterwards, or the start of a secret could be left.
    const QString text = answer.status_line.isEmpty()
                             ? QString()
                             : masked(printable(answer.status_line) + '\n' + text_of(answer), secrets);
    return {vu.step, cause, to_seconds(vu.planned), masked(reason, script.secrets),
            text.size() > longest ? text.left(longest) + "…" : text.trimmed()};
}

} // namespace kneepoint
