#pragma once

#include "core/plan/plan.h"

#include <string_view>

namespace kneepoint {

/// Shared by all the requests that send it, so a large body takes no memory for each.
struct Body {
    QByteArray text;
    /// Where the body grows: written as often as needed, between `text` and `after`.
    QByteArray filler;
    QByteArray after;

    /// Pads where the text says `filler_mark`, or else at its end.
    static Body growing(const QByteArray& text);
    bool grows() const { return !filler.isEmpty(); }
    /// Its text stays whole, so it is never smaller than that.
    qint64 size_for(qint64 wanted) const {
        return std::max<qint64>(text.size() + after.size(), grows() ? wanted : 0);
    }
    /// The next bytes from `offset`, of a body of `size`.
    std::string_view piece(qint64 offset, qint64 size) const;
};

using Fields = QList<std::pair<QByteArray, QByteArray>>;

/// A request, ready for its protocol.
struct Message {
    /// HTTP/1.1: the head, with a small body. Where the body grows, only up to its `Content-Length`.
    QByteArray bytes;
    /// HTTP/2. Where the body grows, without its length.
    Fields fields;
    /// What `bytes` does not hold.
    Body body;
    bool is_head = false;
    /// Whether it may be sent once more if a reused connection closes under it.
    bool is_idempotent = false;
    bool closes_connection = false;
};

struct MessageParts {
    QString method;
    QUrl url;
    std::vector<Header> headers;
    Body body;
    HttpVersion version = HttpVersion::Http1;
    bool keep_alive = true;
    /// From the VU's jar. They follow those of a given `Cookie` header.
    QString cookies;
    /// The whole URL is its target, as a proxy needs it.
    bool names_origin = false;
};

/// The URL and the headers must have been checked. A given `Host`, `User-Agent` or `Accept` wins over ours;
/// `Content-Length` is always the body's own.
Message make_message(const MessageParts& parts);

/// What ends the head of an HTTP/1.1 request.
QByteArray http1_head_end(qint64 body_bytes);

} // namespace kneepoint
