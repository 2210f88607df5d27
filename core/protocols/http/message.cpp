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
        } else if (header.is("Cookie") && parts.cookies) {
            if (!parts.cookies->isEmpty()) {
                fields.emplace_back(header.name.toLatin1(), *parts.cookies);
            }
        } else if (header.value.isEmpty() && (header.is("User-Agent") || header.is("Accept"))) {
            // An empty value only withholds our default.
            continue;
        } else if (!header.is("Content-Length") && !header.is("Connection")) {
            fields.emplace_back(header.name.toLatin1(), header.value.toUtf8());
        }
    }
    if (parts.cookies && !parts.cookies->isEmpty() && !has_header(parts.headers, "Cookie")) {
        fields.emplace_back("Cookie", *parts.cookies);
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
    bytes += states_length ? http1_head_end(parts.body.size_for()) : "\r\n";
    if (parts.body.size_for() <= largest_body_in_head) {
        bytes += std::exchange(message.body, {}).start(largest_body_in_head);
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
        message.fields.emplace_back("content-length", QByteArray::number(parts.body.size_for()));
    }
}

} // namespace

void Body::append(const QByteArray& bytes) {
    size_ += bytes.size();
    if (!pieces_.isEmpty() && pieces_.last().size() + bytes.size() <= largest_body_in_head) {
        pieces_.last() += bytes;
    } else if (!bytes.isEmpty()) {
        pieces_ << bytes;
    }
}

void Body::make_growing() {
    constexpr qsizetype filler_bytes = 128 << 10;
    static const QByteArray letters(filler_bytes, 'x');
    // Spaces after the text leave JSON and XML valid.
    static const QByteArray spaces(filler_bytes, ' ');
    const QByteArray text = pieces_.join();
    const QByteArray mark = filler_mark.data();
    const qsizetype at = text.indexOf(mark);
    filler_ = at < 0 && !text.isEmpty() ? spaces : letters;
    if (at >= 0) {
        pieces_ = {text.left(at)};
        after_ = text.mid(at).replace(mark, "");
        size_ = at + after_.size();
    }
}

std::string_view Body::piece(qint64 offset, qint64 size) const {
    const auto view = [](const QByteArray& bytes) { return std::string_view(bytes.data(), bytes.size()); };
    const qint64 left = size - offset;
    for (const QByteArray& each : pieces_) {
        if (offset < each.size()) {
            return view(each).substr(offset);
        }
        offset -= each.size();
    }
    return left > after_.size() ? view(filler_).substr(0, left - after_.size())
                                : view(after_).substr(after_.size() - left);
}

QByteArray Body::start(qint64 bytes) const {
    QByteArray text;
    for (const QByteArray& each : pieces_) {
        text += each.left(bytes - text.size());
    }
    return text + after_.left(bytes - text.size());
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
    const bool states_length = parts.body.size_for() > 0 || parts.method == "POST" || parts.method == "PUT" ||
                               parts.method == "PATCH";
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
