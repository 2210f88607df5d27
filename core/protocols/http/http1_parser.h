#pragma once

#include "core/protocols/http/response.h"

#include <memory>
#include <string_view>

namespace kneepoint {

/// Reads HTTP/1.x messages, one after another, from bytes that arrive in any pieces.
class Http1Parser {
public:
    enum class Progress { NeedsMore, Complete, Malformed };

    Http1Parser();
    ~Http1Parser();
    Q_DISABLE_COPY_MOVE(Http1Parser)

    void expect_request();
    /// Interim responses, such as 100 Continue, are skipped.
    void expect_response(bool to_head_request, Response* copy);

    /// Bytes past the end of the message are kept for the next one.
    Progress feed(std::string_view bytes);
    /// Whether the message is one that ends when the peer closes the connection.
    bool ends_at_close();

    /// Whether any byte has arrived since `expect_request` or `expect_response`.
    bool has_begun() const;
    bool has_surplus() const;

    // These describe a complete message.
    int status() const;
    std::int64_t body_bytes() const;
    bool is_head_request() const;
    bool keeps_alive() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace kneepoint
