#include "core/protocols/http/message.h"

namespace kneepoint {
namespace {

constexpr qsizetype largest_body_in_head = 16 << 10;

QByteArray target_of(const QUrl& url) {
    // Resolving against itself removes "." and ".." from the path, as a browser does.
    const QByteArray target = url.resolved(url).toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority);
    return target.startsWith('/') ? target : '/' + target;
}

/// `Host` comes first, then our defaults, then the plan's headers in their order.
Fields fields_of(const MessageParts& parts) {
    const QUrl& url = parts.url;
    const bool default_port = url.port() == default_port_of(url);
    Fields fields{
        {"Host",
         (default_port ? url.adjusted(QUrl::RemovePort) : url).authority(QUrl::FullyEncoded).toLatin1()}};
    for (const auto& [name, value] :
         {std::pair("User-Agent", "Kneepoint/" KNEEPOINT_VERSION), {"Accept", "*/*"}}) {
        if (!has_header(parts.headers, name)) {
            fields.emplace_back(name, value);
        }
    }
    for (const Header& header : parts.headers) {
        if (header.is("Host")) {
            fields.first().second = header.value.toUtf8();
        } else if (header.value.isEmpty() && (header.is("User-Agent") || header.is("Accept"))) {
            // An empty value only withholds our default.
            continue;
        } else if (!header.is("Content-Length") && !header.is("Connection")) {
            fields.emplace_back(header.name.toLatin1(), header.value.toUtf8());
        }
    }
    if (!parts.cookies.isEmpty()) {
        const auto given = std::ranges::find_if(fields, [](const auto& field) {
            return field.first.compare("Cookie", Qt::CaseInsensitive) == 0;
        });
        (given == fields.end() ? fields.emplace_back("Cookie", "").second : given->second += "; ") +=
            parts.cookies.toUtf8();
    }
    return fields;
}

void write_http1(const MessageParts& parts, const QString& connection, bool states_length, Message& message) {
    const QByteArray origin =
        parts.absolute_form ? parts.url.toEncoded(QUrl::RemovePath | QUrl::RemoveQuery) : QByteArray();
    QByteArray& bytes = message.bytes =
        parts.method.toLatin1() + ' ' + origin + target_of(parts.url) + " HTTP/1.1\r\n";
    for (const auto& [name, value] : fields_of(parts)) {
        bytes += name + ": " + value + "\r\n";
    }
    if (!connection.isEmpty()) {
        bytes += "Connection: " + connection.toUtf8() + "\r\n";
    }
    if (parts.body.grows()) {
        return;
    }
    bytes += states_length ? http1_head_end(parts.body.text.size()) : "\r\n";
    if (parts.body.text.size() <= largest_body_in_head) {
        bytes += std::exchange(message.body, {}).text;
    }
}

void write_http2(const MessageParts& parts, bool states_length, Message& message) {
    const Fields given = fields_of(parts);
    message.fields = {{":method", parts.method.toLatin1()},
                      {":scheme", parts.url.scheme().toLatin1()},
                      {":authority", given.first().second},
                      {":path", target_of(parts.url)}};
    // RFC 9113, 8.2.2: connection-specific headers would make the request malformed.
    static const QByteArrayList of_http1{"keep-alive", "proxy-connection", "upgrade", "te"};
    for (const auto& [name, value] : given.mid(1)) {
        if (const QByteArray lower = name.toLower();
            !of_http1.contains(lower) || (lower == "te" && value == "trailers")) {
            message.fields.emplace_back(lower, value);
        }
    }
    if (states_length && !parts.body.grows()) {
        message.fields.emplace_back("content-length", QByteArray::number(parts.body.text.size()));
    }
}

} // namespace

Body Body::growing(const QByteArray& text) {
    constexpr qsizetype filler_bytes = 128 << 10;
    static const QByteArray letters(filler_bytes, 'x');
    // Spaces after the text leave JSON and XML valid.
    static const QByteArray spaces(filler_bytes, ' ');
    const QByteArray mark = filler_mark.data();
    const qsizetype at = text.indexOf(mark);
    return at < 0 ? Body{text, text.isEmpty() ? letters : spaces}
                  : Body{text.left(at), letters, text.mid(at).replace(mark, "")};
}

std::string_view Body::piece(qint64 offset, qint64 size) const {
    const qint64 after_from = size - after.size();
    const QByteArrayView bytes =
        offset < text.size() ? QByteArrayView(text).sliced(offset)
        : offset < after_from
            ? QByteArrayView(filler).first(std::min<qint64>(filler.size(), after_from - offset))
            : QByteArrayView(after).sliced(offset - after_from);
    return {bytes.data(), static_cast<std::size_t>(bytes.size())};
}

Message make_message(const MessageParts& parts) {
    static const QStringList idempotent{"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    const auto given =
        std::ranges::find_if(parts.headers, [](const Header& header) { return header.is("Connection"); });
    const QString connection = !parts.keep_alive              ? "close"
                               : given == parts.headers.end() ? QString()
                                                              : given->value;
    Message message{.body = parts.body,
                    .is_head = parts.method == "HEAD",
                    .is_idempotent = idempotent.contains(parts.method),
                    .closes_connection = connection.contains("close", Qt::CaseInsensitive)};
    // RFC 9110, 8.6: methods that give a body a meaning state its length even where it is empty.
    const bool states_length = !parts.body.text.isEmpty() || parts.method == "POST" ||
                               parts.method == "PUT" || parts.method == "PATCH";
    if (parts.version == HttpVersion::Http2) {
        write_http2(parts, states_length, message);
    } else {
        write_http1(parts, connection, states_length, message);
    }
    return message;
}

QByteArray http1_head_end(qint64 body_bytes) {
    return "Content-Length: " + QByteArray::number(body_bytes) + "\r\n\r\n";
}

} // namespace kneepoint
