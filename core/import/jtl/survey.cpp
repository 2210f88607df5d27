#include "core/import/jtl/survey.h"

#include "core/metrics/cause.h"
#include "core/plan/limits.h"

#include <numeric>

namespace kneepoint::jtl {
namespace {

/// A thread that is silent for longer has ended, and its name may come again in the next run.
constexpr std::int64_t longest_think_ms = 60'000;

double sum(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end());
}

} // namespace

void Survey::Coverage::add(std::int64_t from_ms, std::int64_t to_ms) {
    changes_.resize(std::max<std::size_t>(changes_.size(), to_ms / 1000 + 2));
    for (const auto& [time_ms, sign] : {std::pair(from_ms, 1), {to_ms, -1}}) {
        changes_[time_ms / 1000] += sign * (1000 - time_ms % 1000);
        changes_[time_ms / 1000 + 1] += sign * (time_ms % 1000);
    }
}

std::vector<double> Survey::Coverage::levels(std::size_t seconds) const {
    std::vector<double> all(seconds);
    std::int64_t covered_ms = 0;
    for (std::size_t i = 0; i < std::min(seconds, changes_.size()); ++i) {
        covered_ms += changes_[i];
        all[i] = static_cast<double>(covered_ms) / 1000;
    }
    return all;
}

Result<> Survey::add(const Record& record, std::size_t machine_number) {
    timeline_.add(record.time_ms, record.time_ms + record.elapsed_ms, record.threads);
    if (timeline_.length_s() > kneepoint::limits::duration_s) {
        return bad_input(QObject::tr("These samples cover more than 7 days. Split the file."));
    }
    const std::int64_t start_ms = timeline_.run_ms(record.time_ms);
    const std::int64_t end_ms = start_ms + record.elapsed_ms;
    started_.resize(std::max<std::size_t>(started_.size(), end_ms / 1000 + 1));
    ++started_[start_ms / 1000];
    under_way_.add(start_ms, end_ms);

    std::int64_t& last_end_ms = last_end_ms_[record.thread % last_end_ms_.size()];
    const bool went_on = record.thread != 0 && last_end_ms >= 0 && start_ms - last_end_ms < longest_think_ms;
    at_work_.add(went_on ? std::min(last_end_ms, start_ms) : start_ms, end_ms);
    last_end_ms = end_ms;

    if (record.threads > 0) {
        Machine& machine =
            counts_.try_emplace(machine_number, static_cast<std::size_t>(start_ms / 1000)).first->second;
        // JMeter counts its threads when a sample has ended.
        ThreadCount& count = machine.by_second[end_ms / 1000];
        count.sum += record.threads;
        ++count.samples;
    }
    if (record.outcome == Record::Outcome::Ok) {
        slowest_ok_ms_ = std::max<std::int64_t>(slowest_ok_ms_, record.elapsed_ms);
    } else if (record.outcome == Record::Outcome::Failed &&
               static_cast<Cause>(record.reason) == Cause::Timeout) {
        timeouts_.record(Nanos(std::chrono::milliseconds(record.elapsed_ms)));
    }
    return {};
}

/// A profile with one step per second. A very long run has more seconds than a profile has points, so
/// neighbouring seconds are averaged.
Profile Survey::profile_of(const std::vector<double>& levels) const {
    const std::size_t pooled = 2 * levels.size() / kneepoint::limits::points + 1;
    std::vector<Point> points;
    for (std::size_t first = 0; first < levels.size(); first += pooled) {
        const auto members = std::span(levels).subspan(first, std::min(pooled, levels.size() - first));
        const double mean = std::reduce(members.begin(), members.end()) / static_cast<double>(members.size());
        const double level = std::round(mean * 1000) / 1000;
        if (points.empty() || points.back().level != level) {
            points.insert(points.end(), 2, {static_cast<double>(first), level});
        }
        points.back().time_s = static_cast<double>(first + members.size());
    }
    return Profile(std::move(points)).cut_at(timeline_.length_s());
}

Profile Survey::arrivals() const {
    // Scale the count of the last, partial second up to a rate, but not above the peak: its samples are too
    // few to set one.
    std::vector<double> rates = started_;
    const double part_s = std::max(1e-3, static_cast<double>(timeline_.length_ms() % 1000) / 1000);
    rates.back() = std::min(rates.back() / part_s, std::ranges::max(rates));
    return profile_of(rates);
}

std::vector<double> Survey::counted_threads() const {
    std::vector<double> levels(started_.size());
    for (const auto& [host, machine] : counts_) {
        std::size_t next = machine.first_second;
        std::optional<double> before;
        for (const auto& [second, count] : machine.by_second) {
            const double level = static_cast<double>(count.sum) / static_cast<double>(count.samples);
            for (const std::size_t from = next; next <= second; ++next) {
                levels[next] +=
                    std::lerp(before.value_or(level), level,
                              static_cast<double>(next + 1 - from) / static_cast<double>(second + 1 - from));
            }
            before = level;
        }
    }
    return levels;
}

Survey::Users Survey::users() const {
    std::vector<double> levels = counts_.empty() ? at_work_.levels(started_.size()) : counted_threads();
    const std::vector<double> busy = under_way_.levels(started_.size());
    const auto user_seconds = [&] { return counts_.empty() ? sum(levels) : profile_of(levels).area(); };
    // By Little's law: a user's time goes to its samples and to the pauses between them.
    const auto think_s = [&] {
        return std::clamp((user_seconds() - sum(busy)) / sum(started_), 0.0, kneepoint::limits::think_s / 2);
    };

    for (const Timeline::Stretch& stretch : std::span(timeline_.stretches()).subspan(1)) {
        std::fill_n(levels.begin() + (stretch.run_ms - Timeline::kept_pause_ms) / 1000,
                    Timeline::kept_pause_ms / 1000, 0);
    }
    // A silence that think time does not explain separates two runs, so it has no users.
    const double longest_silence_s = std::max(3.0, 5 * think_s());
    for (std::size_t begin = 0, end = 0; begin < levels.size(); begin = ++end) {
        while (end < levels.size() && busy[end] == 0 && started_[end] == 0) {
            ++end;
        }
        if (static_cast<double>(end - begin) > longest_silence_s) {
            std::ranges::fill(std::span(levels).subspan(begin, end - begin), 0);
        }
    }
    return {profile_of(levels), std::round(think_s() * 1e4) / 1e4, sum(busy) > 1.2 * sum(levels)};
}

double Survey::timeout_s() const {
    const double slowest_ok_s = static_cast<double>(slowest_ok_ms_) / 1000;
    // The timeouts may be of connecting alone, and so shorter than the slowest ok response.
    const double timeout_s = timeouts_.empty()
                                 ? std::max(60.0, 10 * slowest_ok_s)
                                 : std::max(std::round(timeouts_.percentile_ms(0.5)) / 1000, slowest_ok_s);
    return std::clamp(timeout_s, kneepoint::limits::min_timeout_s, kneepoint::limits::timeout_s);
}

} // namespace kneepoint::jtl
