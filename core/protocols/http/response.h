#pragma once

#include "core/protocols/http/fields.h"
#include "core/protocols/stream.h"

#include <QByteArray>
#include <QList>

#include <bitset>
#include <optional>
#include <string>
#include <string_view>

namespace kneepoint {

/// A claim on the memory that all the responses being kept may take together. A copy claims nothing.
class ResponseMemory {
public:
    static constexpr qint64 limit_bytes = 512 << 20;

    ResponseMemory() = default;
    ResponseMemory(const ResponseMemory& /*other*/) {}
    ResponseMemory& operator=(const ResponseMemory& other);
    ~ResponseMemory() { release(); }

    /// False if the limit leaves no room for this many more bytes.
    bool add(qint64 bytes);

private:
    void release();

    qint64 used_ = 0;
    qint64 claimed_ = 0;
};

/// The stored parts of a response. By default a response is only counted and discarded.
struct Response final : Stream {
    static constexpr qsizetype body_limit = 16 << 20;
    static constexpr qsizetype example_limit = 64 << 10;

    enum class Keep { Nothing, Headers, All };
    Keep keep = Keep::All;
    /// A response with a status of 400 or more is kept as an example whatever `keep` says, unless its
    /// status's bit is set here.
    const std::bitset<1000>* known_failures = nullptr;

    QByteArray status_line;
    Fields headers;
    /// Truncated if the body is larger than the limit.
    QByteArray body;
    qint64 body_size = 0;
    /// Other responses had taken all of `ResponseMemory`, so the headers or the body are incomplete.
    bool ran_out_of_memory = false;
    /// The values of all `Server-Timing` headers and trailers, with commas between them, whatever `keep`
    /// says.
    std::string server_timing;

    void begin(int status, std::string_view line) override;
    void header(std::string_view name, std::string_view value) override;
    bool data(std::string_view bytes) override;
    void end() override {}
    /// Keeps the buffers for the next response.
    void clear();
    /// The first header with that name, ignoring case.
    std::optional<QByteArray> first_header(std::string_view name) const;

private:
    bool claim(std::size_t bytes);

    bool is_kept_ = false;
    qsizetype room_ = 0;
    ResponseMemory memory_;
};

/// The code in a `grpc-status` header or trailer. What is no code counts as UNKNOWN, as in gRPC's clients.
int grpc_status_of(std::string_view value);

} // namespace kneepoint
