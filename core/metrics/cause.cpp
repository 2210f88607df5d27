#include "core/metrics/cause.h"

#include <QObject>

#include <algorithm>

namespace kneepoint {
namespace {

constexpr std::array cause_keys{
    "timeout",        "refused", "reset",       "dns",       "tls",    "protocol",       "check", "stopped",
    "connection_cap", "ports",   "descriptors", "unchecked", "script", "endless_script", "stream"};
constexpr std::array grpc_status_names{
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};
constexpr std::array drop_keys{"late", "connection_cap", "ports", "descriptors", "agent_lost", "unchecked"};

} // namespace

QString key_of(Cause cause) {
    const auto code = static_cast<std::size_t>(cause);
    if (is_grpc(cause)) {
        return "grpc_" + QString::number(code - static_cast<std::size_t>(Cause::GrpcOk));
    }
    return is_http(cause) ? "http_" + QString::number(code) : cause_keys.at(code);
}

QString label_of(Cause cause) {
    switch (cause) {
    case Cause::Timeout:
        return QObject::tr("timeout");
    case Cause::Refused:
        return QObject::tr("refused");
    case Cause::Reset:
        return QObject::tr("reset");
    case Cause::Dns:
        return QObject::tr("DNS");
    case Cause::Tls:
        return QObject::tr("TLS");
    case Cause::Protocol:
        return QObject::tr("not HTTP");
    case Cause::Check:
        return QObject::tr("failed check");
    case Cause::Stopped:
        return QObject::tr("cut short");
    case Cause::ConnectionCap:
        return QObject::tr("no connection free here");
    case Cause::Ports:
        return QObject::tr("no port free here");
    case Cause::Descriptors:
        return QObject::tr("no descriptor free here");
    case Cause::Unchecked:
        return QObject::tr("could not be checked");
    case Cause::Script:
        return QObject::tr("script error");
    case Cause::EndlessScript:
        return QObject::tr("endless script");
    case Cause::Stream:
        return QObject::tr("broken stream");
    case Cause::GrpcOk:
        break;
    }
    if (is_grpc(cause)) {
        const std::size_t code = static_cast<std::size_t>(cause) - static_cast<std::size_t>(Cause::GrpcOk);
        return QString("gRPC %1 %2").arg(code).arg(grpc_status_names.at(code));
    }
    return QObject::tr("HTTP %1").arg(static_cast<int>(cause));
}

QString key_of(Drop reason) {
    return drop_keys.at(static_cast<std::size_t>(reason));
}

void CauseCounts::add(Cause cause, std::int64_t count) {
    const auto place = std::ranges::lower_bound(entries_, cause, {}, &Entry::first);
    if (place != entries_.end() && place->first == cause) {
        place->second += count;
    } else if (count != 0) {
        entries_.insert(place, {cause, count});
    }
}

CauseCounts& CauseCounts::operator+=(const CauseCounts& other) {
    for (const auto& [cause, count] : other.entries_) {
        add(cause, count);
    }
    return *this;
}

std::int64_t CauseCounts::of(Cause cause) const {
    const auto found = std::ranges::find(entries_, cause, &Entry::first);
    return found == entries_.end() ? 0 : found->second;
}

std::int64_t CauseCounts::total() const {
    return std::accumulate(entries_.begin(), entries_.end(), std::int64_t{0},
                           [](std::int64_t sum, const Entry& entry) { return sum + entry.second; });
}

std::int64_t CauseCounts::total_judged() const {
    std::int64_t sum = 0;
    for (const auto& [cause, count] : entries_) {
        sum += is_judged(cause) ? count : 0;
    }
    return sum;
}

std::vector<CauseCounts::Entry> CauseCounts::commonest_first() const {
    std::vector<Entry> sorted = entries_;
    std::ranges::stable_sort(sorted, std::greater(), &Entry::second);
    return sorted;
}

DropCounts& DropCounts::operator+=(const DropCounts& other) {
    std::ranges::transform(by_reason, other.by_reason, by_reason.begin(), std::plus());
    return *this;
}

} // namespace kneepoint
