#pragma once

#include <QString>

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

namespace kneepoint {

/// Why a VU failed. Values from 100 up are HTTP statuses. The numbers are part of the run file's format.
enum class Cause : std::uint16_t { Timeout, Refused, Reset, Dns, Tls, Protocol, Check, Stopped };

constexpr Cause http_cause(int status) {
    return static_cast<Cause>(status);
}

constexpr bool is_http(Cause cause) {
    return cause >= http_cause(100);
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
    /// Without the VUs that Stop cut short, which say nothing about the server.
    std::int64_t total_judged() const { return total() - of(Cause::Stopped); }
    const std::vector<Entry>& entries() const { return entries_; }
    std::vector<Entry> commonest_first() const;

private:
    std::vector<Entry> entries_;
};

/// Why a VU was never sent. Each is a limit of the generator, though a hung server can drive it there.
enum class Drop : std::uint8_t { Late, ConnectionCap, Ports, Descriptors, AgentLost };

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
