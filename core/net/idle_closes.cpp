#include "core/net/idle_closes.h"

#include <algorithm>

namespace kneepoint {
namespace {

/// This many prompt closes in a row are the server's habit. Until a connection has survived, one is enough.
constexpr int habit = 3;
constexpr int doubts_at_first = habit - 1;

} // namespace

int& IdleCloses::doubts_of(std::size_t kind) {
    if (kind >= doubts_.size()) {
        doubts_.resize(kind + 1, doubts_at_first);
    }
    return doubts_[kind];
}

bool IdleCloses::closes_after(std::size_t kind) const {
    return kind < doubts_.size() && doubts_[kind] == habit;
}

bool IdleCloses::may_close_after(std::size_t kind, Nanos idle) const {
    return idle < prompt && (kind >= doubts_.size() || doubts_[kind] >= doubts_at_first);
}

void IdleCloses::note_close(std::size_t kind, Nanos idle) {
    int& doubts = doubts_of(kind);
    doubts = idle < prompt ? std::min(doubts + 1, habit) : 0;
    // What follows every response of one kind says nothing about the others.
    if (doubts < habit) {
        timeout_ = idle;
    }
}

void IdleCloses::note_survival(std::size_t kind, Nanos idle) {
    doubts_of(kind) = 0;
    longest_survival_ = std::max(longest_survival_, idle);
    if (idle > timeout_) {
        timeout_.reset();
    }
}

Retry IdleCloses::judge(std::size_t kind, const Loss& loss) {
    using namespace std::chrono_literals;
    if (loss.closure == Closure::Failed) {
        return Retry::No;
    }
    // A server that closes with a request unread sends a reset, but so does one that aborts after reading.
    const bool may_be_unread = loss.closure == Closure::Reset;
    const bool is_habit = may_close_after(kind, loss.idle);
    const bool is_at_once = loss.since_request < prompt;
    const bool is_at_timeout = is_at_once && timeout_ && loss.idle >= *timeout_ * 9 / 10;
    if (!loss.request_arrived || is_habit) {
        note_close(kind, loss.idle);
    }
    if (!loss.request_arrived || (may_be_unread && (is_habit || is_at_timeout))) {
        return Retry::Unprocessed;
    }
    // A router that has forgotten a long idle connection answers with a reset.
    const bool was_forgotten =
        may_be_unread && is_at_once && loss.idle > std::max<Nanos>(1s, longest_survival_ * 5 / 4);
    return is_at_timeout || was_forgotten ? Retry::IfIdempotent : Retry::No;
}

} // namespace kneepoint
