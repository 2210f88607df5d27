#pragma once

#include <QString>

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

namespace kneepoint {

/// Why a VU failed. The numbers are part of the run file's format.
enum class Cause : std::uint16_t {
    Timeout,
    Refused,
    Reset,
    Dns,
    Tls,
    Protocol,
    Check,
    Stopped,
    // The generator had no connection for a VU that had already sent a request.
    ConnectionCap,
    Ports,
    Descriptors,
    /// The generator could not carry out a check or an extractor.
    Unchecked,
    /// A script or an expression threw an error, as it may on a response that it did not expect.
    Script,
    /// A script did not end, which ends the run.
    EndlessScript,
    /// A stream reported an error, or ended early.
    Stream,
    // Values above this are gRPC's status codes, and those from 100 up are HTTP statuses.
    GrpcOk = 32
};

constexpr Cause grpc_cause(int status) {
    return static_cast<Cause>(static_cast<int>(Cause::GrpcOk) + status);
}

constexpr bool is_grpc(Cause cause) {
    return cause > Cause::GrpcOk && cause <= grpc_cause(16);
}

/// False where Stop or a limit of the generator ended the VU, which says nothing about the server.
constexpr bool is_judged(Cause cause) {
    return cause < Cause::Stopped || cause > Cause::Unchecked;
}

constexpr Cause http_cause(int status) {
    return static_cast<Cause>(status);
}

constexpr bool is_http(Cause cause) {
    return cause >= http_cause(100);
}

/// Whether a number from a file or an agent is that of a cause.
constexpr bool is_valid(Cause cause) {
    return cause <= Cause::Stream || is_grpc(cause) || (is_http(cause) && cause <= http_cause(999));
}

/// The key in JSON: `http_503`, `timeout`.
QString key_of(Cause cause);

/// For people: "HTTP 503", "timeout".
QString label_of(Cause cause);

class CauseCounts {
public:
    using Entry = std::pair<Cause, std::int64_t>;

    void add(Cause cause, std::int64_t count = 1);
    CauseCounts& operator+=(const CauseCounts& other);
    bool operator==(const CauseCounts&) const = default;

    std::int64_t of(Cause cause) const;
    std::int64_t total() const;
    /// Of the causes that are `is_judged`.
    std::int64_t total_judged() const;
    const std::vector<Entry>& entries() const { return entries_; }
    std::vector<Entry> commonest_first() const;

private:
    std::vector<Entry> entries_;
};

/// A limit of the generator, though a hung server can drive it there.
enum class Drop : std::uint8_t { Late, ConnectionCap, Ports, Descriptors, AgentLost, Unchecked };

/// The limits that can end a VU after it has sent a request, and the cause under which it then counts.
constexpr std::array<std::pair<Drop, Cause>, 4> limit_causes{{{Drop::ConnectionCap, Cause::ConnectionCap},
                                                              {Drop::Ports, Cause::Ports},
                                                              {Drop::Descriptors, Cause::Descriptors},
                                                              {Drop::Unchecked, Cause::Unchecked}}};

/// The limits that can keep a VU from being sent at all.
constexpr std::array all_drops{Drop::Late, Drop::ConnectionCap, Drop::Ports, Drop::Descriptors,
                               Drop::AgentLost};

QString key_of(Drop reason);

struct DropCounts {
    std::array<std::int64_t, all_drops.size()> by_reason{};

    std::int64_t& operator[](Drop reason) { return by_reason[static_cast<std::size_t>(reason)]; }
    std::int64_t operator[](Drop reason) const { return by_reason[static_cast<std::size_t>(reason)]; }
    DropCounts& operator+=(const DropCounts& other);
    bool operator==(const DropCounts&) const = default;
    std::int64_t total() const { return std::reduce(by_reason.begin(), by_reason.end()); }
};

} // namespace kneepoint
