#include "core/analysis/held_sockets.h"

#include "core/stats/descriptive.h"

namespace kneepoint {
namespace {

struct Openings {
    double seconds = 0;
    double tried = 0;
    double failed = 0;
    /// Among those that failed.
    double dropped = 0;

    void add(const Openings& more) {
        *this = {seconds + more.seconds, tried + more.tried, failed + more.failed, dropped + more.dropped};
    }
    double failure_share() const { return tried > 0 ? failed / tried : 0; }
    double kept_per_s() const { return (tried - failed) / std::max(1.0, seconds); }
};

/// `causes` gains the failures of the steps that open a WebSocket.
Openings openings_in(const Run& run, const Second& second, const std::vector<std::size_t>& steps,
                     CauseCounts& causes) {
    const auto count = [&](StepCount which) { return static_cast<double>(second.count_of(which)); };
    double failed = 0;
    for (const std::size_t step : steps) {
        const PartSecond own = part_second(run, second, {false, step});
        failed += own.failed;
        causes += own.failures;
    }
    // One that is dropped has opened first, and fails either such a step or a message.
    const double refused = std::max(0.0, failed - count(StepCount::Dropped));
    return {1, count(StepCount::Opened) + refused, count(StepCount::Dropped) + refused,
            count(StepCount::Dropped)};
}

} // namespace

std::vector<std::int64_t> open_sockets(const Run& run) {
    std::vector<std::int64_t> open;
    std::int64_t now = 0;
    bool has_any = false;
    for (const Second& second : run.series) {
        has_any = has_any || second.count_of(StepCount::Opened) > 0;
        open.push_back(now += second.count_of(StepCount::Opened) - second.count_of(StepCount::Ended));
    }
    return has_any ? open : std::vector<std::int64_t>();
}

std::optional<SocketLimit> find_socket_limit(const Run& run) {
    constexpr double min_failures = 10;
    const std::vector<std::int64_t> open = open_sockets(run);
    std::vector<std::size_t> steps;
    for (std::size_t i = 0; const Node* step : load_requests(run.plan)) {
        if (++i; step->speaks(Protocol::WebSocket)) {
            steps.push_back(i - 1);
        }
    }
    std::vector<Openings> seconds;
    std::vector<double> open_while_failing;
    CauseCounts causes;
    for (std::size_t i = 0; i < open.size(); ++i) {
        if (seconds.emplace_back(openings_in(run, run.series[i], steps, causes)).failed > 0) {
            open_while_failing.push_back(static_cast<double>(open[i]));
        }
    }
    // The peak itself may include some that the server is about to drop.
    const double level = open_while_failing.empty() ? 0 : quantile(open_while_failing, 0.5);
    if (level < 2 || static_cast<double>(std::ranges::max(open)) > 1.1 * level + 2) {
        return std::nullopt;
    }
    const auto is_full = [&](std::int64_t count) { return static_cast<double>(count) >= 0.97 * level; };
    // This second has some of both.
    const std::size_t filled = std::ranges::find_if(open, is_full) - open.begin();
    SocketLimit limit{std::llround(level), static_cast<double>(filled + 1)};
    Openings before;
    Openings full;
    for (std::size_t i = 0; i < open.size(); ++i) {
        if (i < filled) {
            before.add(seconds[i]);
        } else if (i > filled && is_full(open[i]) && seconds[i].failed > 0) {
            full.add(seconds[i]);
            limit.until_s = static_cast<double>(i + 1);
        }
    }
    const bool began_there = before.tried >= level / 2
                                 ? full.failure_share() >= std::max(0.05, 5 * before.failure_share())
                                 : full.failure_share() >= 0.9;
    // A server that drops each connection at some age does the same, unless the load went on rising.
    const bool may_be_age =
        full.dropped > full.failed / 2 && run.profile.cut_at(std::max(limit.time_s, limit.until_s)).peak() <
                                              1.1 * run.profile.cut_at(limit.time_s).peak();
    if (full.failed < min_failures || full.seconds < 2 || !began_there || may_be_age) {
        return std::nullopt;
    }
    for (const auto commonest = causes.commonest_first();
         const auto& [cause, count] : std::views::reverse(commonest)) {
        limit.failure = is_judged(cause) ? cause : limit.failure;
    }
    limit.is_certain = full.kept_per_s() < level / limit.time_s / 2;
    return limit;
}

} // namespace kneepoint
