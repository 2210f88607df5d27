#include "core/protocols/http/message.h"

#include "core/base/reuse.h"
#include "core/base/utf8.h"

namespace kneepoint {
namespace {

constexpr qsizetype largest_body_in_head = 16 << 10;

/// Gives `take` each field. `Host` comes first, then our defaults, then the plan's headers in their order.
void visit_fields(const MessageParts& parts, const Framing& framing, const auto& take) {
    static thread_local std::string name;
    static thread_local std::string value;
    const Header* host = nullptr;
    bool has_agent = false;
    bool has_accept = false;
    for (const Header& header : parts.headers) {
        host = header.is("Host") ? &header : host;
        has_agent = has_agent || header.is("User-Agent");
        has_accept = has_accept || header.is("Accept");
    }
    take("Host", host != nullptr ? as_utf8(host->value, value) : parts.url.authority());
    if (!has_agent) {
        take("User-Agent", "Kneepoint/" KNEEPOINT_VERSION);
    }
    if (!has_accept) {
        take("Accept", "*/*");
    }
    bool has_cookies = parts.cookies && !parts.cookies->empty();
    for (const Header& header : parts.headers) {
        as_utf8(header.name, name);
        // An empty value only withholds our default.
        const bool is_withheld =
            header.value.isEmpty() && (is_word(name, "User-Agent") || is_word(name, "Accept"));
        if (is_word(name, "Cookie") && parts.cookies) {
            if (std::exchange(has_cookies, false)) {
                take(name, *parts.cookies);
            }
        } else if (!is_withheld && !is_word(name, "Host") && !is_word(name, "Content-Length") &&
                   !is_word(name, "Connection")) {
            take(name, as_utf8(header.value, value));
        }
    }
    if (!framing.proxy_authorization.empty()) {
        take("Proxy-Authorization", framing.proxy_authorization);
    }
    if (has_cookies) {
        take("Cookie", *parts.cookies);
    }
}

void append_head_end(std::string& bytes, qint64 body_bytes) {
    bytes.append("Content-Length: ").append(std::to_string(body_bytes)).append("\r\n\r\n");
}

void write_http1(const MessageParts& parts, const Framing& framing, QStringView connection,
                 bool states_length, Message& message) {
    std::string& bytes = message.bytes;
    append_utf8(bytes, parts.method);
    bytes.append(" ")
        .append(framing.absolute_form ? parts.url.origin() : std::string_view())
        .append(parts.url.target())
        .append(" HTTP/1.1\r\n");
    visit_fields(parts, framing, [&](std::string_view name, std::string_view value) {
        bytes.append(name).append(": ").append(value).append("\r\n");
    });
    if (!connection.isEmpty()) {
        append_utf8(bytes.append("Connection: "), connection);
        bytes += "\r\n";
    }
    const qint64 size = parts.body.size_for();
    if (!parts.body.grows()) {
        states_length ? append_head_end(bytes, size) : void(bytes += "\r\n");
    }
    if (parts.body.grows() || size > largest_body_in_head) {
        message.body = parts.body;
        return;
    }
    for (const std::size_t head = bytes.size(); std::cmp_less(bytes.size() - head, size);) {
        bytes += parts.body.piece(static_cast<qint64>(bytes.size() - head), size);
    }
}

void write_http2(const MessageParts& parts, const Framing& framing, bool states_length, Message& message) {
    static thread_local std::string text;
    Fields& fields = message.fields;
    fields.add(":method", as_utf8(parts.method, text));
    fields.add(":scheme", parts.url.is_secure() ? "https" : "http");
    visit_fields(parts, framing, [&](std::string_view name, std::string_view value) {
        text = name;
        std::ranges::transform(text, text.begin(), [](char each) {
            return each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
        });
        // RFC 9113, 8.2.2: connection-specific headers would make the request malformed.
        const bool is_of_http1 = text == "keep-alive" || text == "proxy-connection" || text == "upgrade" ||
                                 (text == "te" && value != "trailers");
        if (text == "host") {
            fields.add(":authority", value);
            fields.add(":path", parts.url.target());
        } else if (!is_of_http1) {
            fields.add(text, value);
        }
    });
    if (states_length && !parts.body.grows() && !parts.encoded) {
        fields.add("content-length", std::to_string(parts.body.size_for()));
    }
    message.body = parts.sent_body();
}

} // namespace

void Body::append(const QByteArray& bytes) {
    if (bytes.size() <= largest_body_in_head) {
        append_copy(bytes);
    } else {
        size_ += bytes.size();
        pieces_.push_back(bytes);
    }
}

void Body::append_copy(QByteArrayView bytes) {
    if (bytes.isEmpty()) {
        return;
    }
    if (pieces_.empty() || pieces_.back().size() + bytes.size() > largest_body_in_head) {
        pieces_.push_back(SpareTexts<QByteArray>::take());
    }
    size_ += bytes.size();
    pieces_.back().append(bytes);
}

void Body::clear() {
    for (QByteArray& piece : pieces_) {
        SpareTexts<QByteArray>::give(std::move(piece));
    }
    pieces_.clear();
    filler_ = after_ = {};
    size_ = 0;
}

void Body::make_growing() {
    constexpr qsizetype filler_bytes = 128 << 10;
    static const QByteArray letters(filler_bytes, 'x');
    // Spaces after the text leave JSON and XML valid.
    static const QByteArray spaces(filler_bytes, ' ');
    const QByteArray text = start(size_);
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

std::string_view Body::whole(QByteArray& buffer) const {
    return view_of(pieces_.size() == 1 ? pieces_.front() : buffer = start(size_));
}

void write_message(const MessageParts& parts, const Framing& framing, Message& message) {
    const QStringView method = parts.method;
    const auto given =
        std::ranges::find_if(parts.headers, [](const Header& header) { return header.is("Connection"); });
    const QStringView connection = !parts.keep_alive              ? u"close"
                                   : given == parts.headers.end() ? QStringView()
                                                                  : given->value;
    message.bytes.clear();
    message.fields.clear();
    message.body.clear();
    message.is_head = method == u"HEAD";
    message.is_idempotent = method == u"GET" || message.is_head || method == u"PUT" || method == u"DELETE" ||
                            method == u"OPTIONS" || method == u"TRACE";
    message.closes_connection = !connection.isEmpty() && connection.contains(u"close", Qt::CaseInsensitive);
    // RFC 9110, 8.6: methods that give a body a meaning state its length even where it is empty.
    const bool states_length =
        parts.body.size_for() > 0 || method == u"POST" || method == u"PUT" || method == u"PATCH";
    if (framing.version == HttpVersion::Http2) {
        write_http2(parts, framing, states_length, message);
    } else {
        write_http1(parts, framing, connection, states_length, message);
    }
}

Message make_message(const MessageParts& parts, const Framing& framing) {
    Message message;
    write_message(parts, framing, message);
    return message;
}

std::string http1_head_end(qint64 body_bytes) {
    std::string bytes;
    append_head_end(bytes, body_bytes);
    return bytes;
}

} // namespace kneepoint
