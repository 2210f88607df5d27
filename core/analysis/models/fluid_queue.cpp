#include "core/analysis/models/fluid_queue.h"

#include <cmath>
#include <numeric>

namespace kneepoint {
namespace {

/// Less than this is the rounding of a sum, not a VU.
constexpr double negligible = 1e-9;
/// The width of the timeout's edge, as a share of the timeout: real latencies scatter, and a fit needs a
/// slope to follow.
constexpr double timeout_edge = 0.1;

/// VUs, with the seconds that they have queued so far, summed.
struct Cohort {
    double count = 0;
    double waited_s = 0;

    void add(const Cohort& other, double share) {
        count += other.count * share;
        waited_s += other.waited_s * share;
    }
};

/// A time that is drawn evenly from a range.
struct Delay {
    double mean_s = 0;
    double width_s = 0;

    void add(double latency_ms, const Think& think) {
        mean_s += latency_ms / 1000 + think.mean_s();
        width_s = std::hypot(width_s, think.max_s - think.min_s);
    }
};

/// VUs that are due in later ticks. Only the changes of their rate are kept, so that a long pause costs no
/// more than a short one.
class Timeline {
public:
    /// Spreads `cohort` evenly over `width` ticks.
    void add(const Cohort& cohort, double from, double width) {
        if (cohort.count <= 0) {
            return;
        }
        end_ = std::max(end_, from + width);
        if (const auto needed = static_cast<std::size_t>(end_) + 2; needed > changes_.size()) {
            changes_.resize(2 * needed);
        }
        for (const auto& [edge, sign] : {std::pair(from, 1.0), {from + width, -1.0}}) {
            const auto tick = static_cast<std::size_t>(edge);
            const double late = edge - static_cast<double>(tick);
            changes_[tick].add(cohort, sign * (1 - late) / width);
            changes_[tick + 1].add(cohort, sign * late / width);
        }
    }

    /// Call this once for each tick, in order.
    Cohort take(std::size_t tick) {
        if (tick < changes_.size()) {
            rate_.add(changes_[tick], 1);
        }
        return static_cast<double>(tick) < end_ && rate_.count > negligible ? rate_ : Cohort();
    }

    double end() const { return end_; }

private:
    std::vector<Cohort> changes_;
    Cohort rate_;
    double end_ = 0;
};

/// A request's first try, or one of its retries.
struct Attempt {
    Timeline arriving;
    /// By the tick in which they joined the queue.
    std::vector<Cohort> queued;
};

/// A step that uses the bottleneck. The steps that do not are part of the delays between these.
struct Visit {
    double work = 0;
    double latency_s = 0;
    double timeout_s = 0;
    double backoff_s = 0;
    std::vector<Attempt> attempts;
    Delay onward;
    Cohort served;
};

struct Track {
    double share = 1;
    Delay to_first_visit;
    std::vector<Visit> visits;
    Timeline ok;
};

std::vector<Track> tracks_of(const Parameters& parameters, const Client& client) {
    const Journey one_request{{.steps = {{parameters.light_ms.value_or(LatencyFigures()).p50, 1}}}};
    std::vector<Track> tracks;
    for (const Path& path : parameters.journey.empty() ? one_request : parameters.journey) {
        Track& track = tracks.emplace_back(Track{path.share});
        for (const Path::Step& step : path.steps) {
            if (step.work > 0) {
                const auto& [timeout_s, retry] = client.of(step.request);
                track.visits.push_back({step.work, step.latency_ms / 1000,
                                        std::min(timeout_s, parameters.proxy_timeout_s), retry.backoff_s,
                                        std::vector<Attempt>(retry.times + 1)});
            }
            (track.visits.empty() ? track.to_first_visit : track.visits.back().onward)
                .add(step.latency_ms, step.think);
        }
    }
    return tracks;
}

/// A request cannot follow another within a tick, so VUs that retry, or do not think between them, need
/// short ticks. A long profile gets long ticks, to bound the time and the memory.
int ticks_per_second(const std::vector<Track>& tracks, double duration_s) {
    constexpr int fine = 20;
    constexpr double max_fine_ticks = 1e5;
    constexpr double max_ticks = 1e6;
    double visits = 0;
    bool has_quick_returns = false;
    for (const Track& track : tracks) {
        for (const Visit& visit : track.visits) {
            visits += static_cast<double>(visit.attempts.size());
            has_quick_returns = has_quick_returns || visit.attempts.size() > 1;
        }
        for (std::size_t i = 1; i < track.visits.size(); ++i) {
            has_quick_returns =
                has_quick_returns || track.visits[i - 1].onward.mean_s * slices_per_second < 1;
        }
    }
    if (has_quick_returns && fine * visits * duration_s <= max_fine_ticks) {
        return fine;
    }
    return slices_per_second * visits * duration_s <= max_ticks ? slices_per_second : 1;
}

class Network {
public:
    Network(const Parameters& server, const Profile& profile, const Client& client, const Loss& loss)
        : server_(server), loss_(loss), tracks_(tracks_of(server, client)),
          per_s_(ticks_per_second(tracks_, profile.duration_s())), offered_(area_by_tick(profile, per_s_)),
          backlog_(-server.burst) {}

    ModelResponse run() {
        double patience = 0;
        for_each_visit([&](const Visit& visit) {
            patience = std::max(patience, (1 + timeout_edge) * visit.timeout_s * per_s_ + 1);
        });
        std::size_t tick = 0;
        for (; tick < offered_.size() ||
               static_cast<double>(tick) < last_arrival_ + (backlog_ > negligible ? patience : 0);
             ++tick) {
            start_vus(tick);
            const double before = backlog_;
            const double rate = admit(tick);
            retry_timed_out(tick);
            serve(tick, std::max(before, 0.0) + queued_work_.back() - std::max(backlog_, 0.0),
                  std::max(-before, 0.0), rate);
        }
        for (; head_ < tick; ++head_, head_served_ = 0) {
            leave(1 - head_served_, INFINITY);
        }
        return by_second();
    }

private:
    void for_each_visit(const auto& take) {
        for (Track& track : tracks_) {
            std::ranges::for_each(track.visits, take);
        }
    }

    /// Sends a tick's cohort to its track's visit `next`, or to its end.
    void forward(Track& track, std::size_t next, const Cohort& cohort, std::size_t tick, const Delay& delay) {
        const bool ends = next == track.visits.size();
        const double width = delay.width_s > 0 ? std::hypot(1.0, delay.width_s * per_s_) : 1;
        const double earliest = ends || next == 0 ? 0 : 1;
        Timeline& timeline = ends ? track.ok : track.visits[next].attempts.front().arriving;
        timeline.add(cohort,
                     static_cast<double>(tick) + std::max(earliest, delay.mean_s * per_s_ + (1 - width) / 2),
                     width);
        last_arrival_ = std::max(last_arrival_, ends ? 0 : timeline.end());
    }

    void start_vus(std::size_t tick) {
        const double offered = tick < offered_.size() ? offered_[tick] : 0;
        failed_.add({offered * server_.failure_share}, static_cast<double>(tick), 1);
        for (Track& track : tracks_) {
            forward(track, 0, {offered * (1 - server_.failure_share) * track.share}, tick,
                    track.to_first_visit);
        }
    }

    /// Queues what arrives and fits, and returns the work that the server can do in this tick.
    double admit(std::size_t tick) {
        double arriving = 0;
        for_each_visit([&](Visit& visit) {
            for (Attempt& attempt : visit.attempts) {
                arriving += visit.work * attempt.queued.emplace_back(attempt.arriving.take(tick)).count;
            }
        });
        const auto rate_with = [&](double waiting) {
            return server_.capacity / per_s_ /
                   (1 + server_.slowdown * std::clamp(waiting, 0.0, server_.queue) / server_.capacity);
        };
        double admitted = arriving * (loss_ ? 1 - loss_(arriving * per_s_) : 1);
        // The rate is taken at the middle of the tick, since a collapse deepens within the tick.
        const double rate = rate_with(backlog_ + (admitted - rate_with(backlog_)) / 2);
        backlog_ += admitted - rate;
        admitted -= std::max(0.0, backlog_ - server_.queue);
        backlog_ = std::clamp(backlog_, -server_.burst, server_.queue);
        queued_work_.push_back(admitted);
        const double rejected = arriving > 0 ? 1 - admitted / arriving : 0;
        for_each_visit([&](Visit& visit) {
            for (std::size_t i = 0; i < visit.attempts.size(); ++i) {
                Cohort& cohort = visit.attempts[i].queued.back();
                const Cohort refused{cohort.count * rejected, cohort.waited_s * rejected};
                turn_away(visit, i, refused, tick);
                cohort.add(refused, -1);
            }
        });
        return rate;
    }

    /// Requests of this attempt find no place. Those that get no response learn so only at their timeout.
    void turn_away(Visit& visit, std::size_t attempt, Cohort refused, std::size_t tick) {
        const double delay_s = server_.drops_silently ? visit.timeout_s : 0;
        refused.waited_s += refused.count * delay_s;
        // A retry with no pause finds the server as full as it was.
        attempt + 1 < visit.attempts.size() && delay_s + visit.backoff_s > 0
            ? retry(visit.attempts[attempt + 1], refused, tick,
                    static_cast<double>(tick) + (delay_s + visit.backoff_s) * per_s_)
            : failed_.add({refused.count}, static_cast<double>(tick) + delay_s * per_s_, 1);
    }

    void retry(Attempt& next, const Cohort& cohort, std::size_t tick, double due) {
        next.arriving.add(cohort, std::max(due, static_cast<double>(tick + 1)), 1);
        last_arrival_ = std::max(last_arrival_, next.arriving.end());
    }

    /// Requests that are given up stay in the queue as work, and their VUs join it again. That is how a spike
    /// can keep a server down under a load that it used to serve.
    void retry_timed_out(std::size_t tick) {
        for_each_visit([&](Visit& visit) {
            const auto age = static_cast<std::size_t>(
                std::max(0.0, std::floor((visit.timeout_s - visit.latency_s) * per_s_) + 1));
            if (tick < head_ + age) {
                return;
            }
            const std::size_t joined = tick - age;
            const double unserved = joined == head_ ? 1 - head_served_ : 1;
            for (std::size_t i = 0; i + 1 < visit.attempts.size(); ++i) {
                const Cohort cohort = std::exchange(visit.attempts[i].queued[joined], {});
                retry(
                    visit.attempts[i + 1],
                    {unserved * cohort.count, unserved * (cohort.waited_s + cohort.count * visit.timeout_s)},
                    tick, static_cast<double>(joined) + (visit.timeout_s + visit.backoff_s) * per_s_);
            }
        });
    }

    /// Takes `work` from the head of the queue. `credit` of it is done at once, and the rest at `rate`.
    void serve(std::size_t tick, double work, double credit, double rate) {
        for (double done = 0; head_ <= tick; ++head_, head_served_ = 0) {
            const double left = queued_work_[head_] * (1 - head_served_);
            const double taken = std::min(left, work - done);
            const bool is_whole = taken >= left - negligible;
            const double share = is_whole ? 1 - head_served_ : taken / queued_work_[head_];
            const double ticks = static_cast<double>(tick - head_) + (done + taken / 2 - credit) / rate -
                                 (head_served_ + share / 2);
            leave(share, std::max(0.0, ticks) / per_s_);
            done += taken;
            if (!is_whole) {
                head_served_ += share;
                break;
            }
        }
        for (Track& track : tracks_) {
            for (std::size_t i = 0; i < track.visits.size(); ++i) {
                forward(track, i + 1, std::exchange(track.visits[i].served, {}), tick,
                        track.visits[i].onward);
            }
        }
    }

    /// A share of the cohorts at the head of the queue gets its responses, or has timed out.
    void leave(double share, double wait_s) {
        for_each_visit([&](Visit& visit) {
            const double spare_s = visit.timeout_s - visit.latency_s;
            for (const Attempt& attempt : visit.attempts) {
                const Cohort& cohort = attempt.queued[head_];
                // The late ones of an earlier attempt have been retried already.
                const double in_time =
                    &attempt != &visit.attempts.back()
                        ? 1
                        : std::clamp(0.5 + (spare_s - wait_s) / (timeout_edge * visit.timeout_s), 0.0, 1.0);
                visit.served.add(
                    {cohort.count, cohort.waited_s + cohort.count * std::min(wait_s, std::max(0.0, spare_s))},
                    share * in_time);
                failed_.add({cohort.count * share * (1 - in_time)},
                            static_cast<double>(head_) + visit.timeout_s * per_s_, 1);
            }
        });
    }

    ModelResponse by_second() {
        double end = std::max(failed_.end(), static_cast<double>(offered_.size()));
        for (const Track& track : tracks_) {
            end = std::max(end, track.ok.end());
        }
        ModelResponse response{.last_response_s = end / per_s_};
        response.seconds.resize(static_cast<std::size_t>(std::ceil(end / per_s_)));
        response.by_path.assign(tracks_.size() > 1 ? tracks_.size() : 0, response.seconds);
        const auto record = [](SimulatedSecond& second, const Cohort& ok) {
            second.ok += ok.count;
            second.wait_ms +=
                ok.count > 0 ? (1000 * std::max(0.0, ok.waited_s) - second.wait_ms * ok.count) / second.ok
                             : 0;
        };
        for (std::size_t tick = 0; static_cast<double>(tick) < end; ++tick) {
            SimulatedSecond& second = response.seconds[tick / per_s_];
            second.planned += tick < offered_.size() ? offered_[tick] : 0;
            second.failed += failed_.take(tick).count;
            for (std::size_t i = 0; i < tracks_.size(); ++i) {
                const Cohort ok = tracks_[i].ok.take(tick);
                record(second, ok);
                if (!response.by_path.empty()) {
                    record(response.by_path[i][tick / per_s_], ok);
                }
            }
        }
        return response;
    }

    const Parameters& server_;
    const Loss& loss_;
    std::vector<Track> tracks_;
    int per_s_;
    std::vector<double> offered_;
    Timeline failed_;
    /// The backlog in VUs' worth of work. Below zero, it is what is left of the burst allowance.
    double backlog_;
    /// By tick.
    std::vector<double> queued_work_;
    /// The oldest tick whose cohorts still wait, and the share of them that has been served.
    std::size_t head_ = 0;
    double head_served_ = 0;
    double last_arrival_ = 0;
};

} // namespace

ModelResponse fluid_response(const Parameters& parameters, const Profile& profile, const Client& client,
                             const Loss& loss) {
    return Network(parameters, profile, client, loss).run();
}

} // namespace kneepoint
