#pragma once

#include "core/plan/plan.h"
#include "core/protocols/http/fields.h"
#include "core/protocols/http/request_url.h"

#include <QByteArrayList>

#include <optional>
#include <string_view>

namespace kneepoint {

/// A request body. All requests that send it share its large pieces, so those cost no memory per request.
class Body {
public:
    void append(const QByteArray& bytes);
    void append_copy(QByteArrayView bytes);
    /// Keeps a buffer for the next body.
    void clear();
    /// Has the body padded at `filler_mark`, or at its end if it has no mark.
    void make_growing();

    bool grows() const { return !filler_.isEmpty(); }
    /// The size when padded to `wanted`. The text is never truncated, so the result may be larger.
    qint64 size_for(qint64 wanted = 0) const { return std::max(size_, grows() ? wanted : 0); }
    /// The next bytes from `offset`, when the body is padded to `size`.
    std::string_view piece(qint64 offset, qint64 size) const;
    /// At most this many bytes from the start, without the padding.
    QByteArray start(qint64 bytes) const;
    /// All of a body that does not grow. One of several pieces is joined in `buffer`.
    std::string_view whole(QByteArray& buffer) const;

private:
    std::vector<QByteArray> pieces_;
    /// The padding of a growing body, repeated as often as needed between `pieces_` and `after_`.
    QByteArray filler_;
    QByteArray after_;
    qint64 size_ = 0;
};

/// A request, ready for its protocol.
struct Message {
    /// HTTP/1.1: the head, and the body if it is small. For a growing body, it stops before `Content-Length`.
    std::string bytes;
    /// HTTP/2: the header fields. For a growing body, `content-length` is left out.
    Fields fields;
    /// The body, unless `bytes` includes it.
    Body body;
    bool is_head = false;
    /// Whether the request may be resent if a reused connection closes before the response.
    bool is_idempotent = false;
    bool closes_connection = false;
};

struct MessageParts {
    QString method;
    RequestUrl url;
    std::vector<Header> headers;
    Body body;

    bool keep_alive = true;
    /// Replaces the `Cookie` header in `headers`. If it is empty, there is no such header.
    std::optional<std::string> cookies;
    /// Sent in place of `body`, which is then only its readable form.
    std::optional<Body> encoded;

    const Body& sent_body() const { return encoded ? *encoded : body; }
};

/// How requests are written for one endpoint.
struct Framing {
    HttpVersion version = HttpVersion::Http1;
    /// The request line has the absolute URL, as a proxy needs.
    bool absolute_form = false;
    std::string proxy_authorization;
};

/// The URL and the headers must have been checked. A given `Host`, `User-Agent` or `Accept` wins over ours;
/// `Content-Length` is always the body's own.
Message make_message(const MessageParts& parts, const Framing& framing = {});
/// The same, in the buffers of an earlier message.
void write_message(const MessageParts& parts, const Framing& framing, Message& message);

/// The `Content-Length` header and the empty line that end the head of an HTTP/1.1 request.
std::string http1_head_end(qint64 body_bytes);

} // namespace kneepoint
