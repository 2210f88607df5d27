#pragma once

#include "core/protocols/http/response.h"

#include <QString>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kneepoint {

/// Reads HTTP/1.x messages, one after another, from bytes that arrive in any pieces. It accepts what curl or
/// a browser accepts, since a server that works for them has not failed.
class Http1Parser {
public:
    enum class Progress { NeedsMore, Complete, Malformed };

    /// `reader` gets the headers and the body.
    void expect_request(Stream* reader = nullptr);
    /// Interim responses, such as 100 Continue, are skipped. A null `reader` discards the response.
    void expect_response(bool to_head_request, Stream* reader);
    /// Bytes past the end of the message are kept for the next one.
    Progress feed(std::string_view bytes);

    /// The peer has closed the connection. Returns whether that completes the message.
    bool finish_at_close();
    /// Whether any byte has arrived since `expect_request` or `expect_response`.
    bool has_begun() const { return has_begun_; }
    bool has_surplus() const { return !unread_.empty(); }
    /// For a connection that goes on in another protocol.
    std::string take_surplus() { return std::exchange(unread_, {}); }
    /// A sentence that says what is wrong with a malformed message.
    const QString& fault() const { return fault_; }

    // These describe a complete message.
    int status() const { return message_.status; }
    int grpc_status() const { return message_.grpc_status; }
    std::int64_t body_bytes() const { return message_.body_bytes; }
    bool is_head_request() const { return is_head_; }
    /// A request's path and query.
    const std::string& target() const { return target_; }
    bool keeps_alive() const { return message_.keeps_alive && !message_.closes && message_.status != 101; }

private:
    enum class Stage {
        StartLine,
        Headers,
        Body,
        BodyUntilClose,
        ChunkSize,
        Chunk,
        ChunkEnd,
        Trailers,
        Done,
        Failed
    };

    struct Parsed {
        int status = 0;
        int grpc_status = 0;
        std::optional<std::uint64_t> length;
        bool is_chunked = false;
        bool keeps_alive = false;
        bool closes = false;

        std::size_t line_bytes = 0;
        std::int64_t body_bytes = 0;
    };

    /// Parses as much as possible, and removes it from the front of `bytes`.
    void consume(std::string_view& bytes);
    void take_body(std::string_view& bytes);
    bool take_line(std::string_view& bytes);
    void read_line(std::string_view line);
    void read_request_line(std::string_view line);
    void read_status_line(std::string_view line);
    void read_field(std::string_view line);
    void read_length(std::string_view value);
    void read_chunk_size(std::string_view line);
    void end_headers();
    void finish();
    void refuse(QString fault);

    Stage stage_ = Stage::StartLine;
    Parsed message_;
    /// The bytes that the body or its current chunk still lacks.
    std::uint64_t missing_ = 0;
    Stream* reader_ = nullptr;
    std::string unread_;
    std::string target_;
    QString fault_;
    bool reads_request_ = false;
    bool is_head_ = false;
    bool has_begun_ = false;
};

} // namespace kneepoint
