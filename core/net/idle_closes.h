#pragma once

#include "core/base/time.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace kneepoint {

/// How a connection ended.
enum class Closure : std::uint8_t {
    /// It could not be made, or TLS failed.
    Failed,
    /// The peer closed it.
    Orderly,
    Reset
};

/// Whether a request that got no response may be sent again, in place of counting as a failure.
enum class Retry : std::uint8_t {
    No,
    /// It most likely crossed the server's close of an idle connection (RFC 9112, 9.3.1).
    IfIdempotent,
    /// The server did not read it, or says that it did not process it (RFC 9113, 8.7).
    Unprocessed,
    /// The connection turned out to have no free stream for it.
    NeverSent
};

/// What one thread has learnt of when a server closes idle connections. This tells a request that crossed
/// such a close, which is nobody's fault, from one that the server dropped.
///
/// A kind is a class of requests that the server answers alike, such as one step's. Some servers announce
/// keep-alive, yet close after every response of one kind.
class IdleCloses {
public:
    /// A close within this long of a response is a reaction to it, and no timeout.
    static constexpr Nanos prompt = std::chrono::milliseconds(100);

    /// A connection that was lost before any byte of a response.
    struct Loss {
        Closure closure = Closure::Failed;
        /// False if the peer closed before the request's first byte had reached it.
        bool request_arrived = true;
        /// Since the previous response.
        Nanos idle{};
        Nanos since_request{};
    };

    /// The server closed a connection `idle` after a response of this kind, with no request under way.
    void note_close(std::size_t kind, Nanos idle);
    /// A connection was still open `idle` after a response of this kind.
    void note_survival(std::size_t kind, Nanos idle);
    /// Judges the loss of a connection whose previous response was of this kind, and learns from it.
    Retry judge(std::size_t kind, const Loss& loss);

    bool closes_after(std::size_t kind) const;
    /// Whether a close `idle` after a response would show that the server `closes_after` this kind.
    bool may_close_after(std::size_t kind, Nanos idle) const;

private:
    int& doubts_of(std::size_t kind);

    /// By kind, the prompt closes since a connection last survived.
    std::vector<int> doubts_;
    std::optional<Nanos> timeout_;
    Nanos longest_survival_{};
};

} // namespace kneepoint
