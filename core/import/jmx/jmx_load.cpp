#include "core/import/jmx/jmx_load.h"

#include "core/base/format.h"
#include "core/import/curves.h"
#include "core/plan/limits.h"
#include "core/plan/tree.h"

#include <QObject>

#include <cmath>

namespace kneepoint::jmx {
namespace {

/// How long to hold the load of a group that JMeter would run until it is stopped.
constexpr double endless_hold_s = 600;

/// What to assume for whatever only a run can tell.
struct Guess {
    std::optional<double> response_s;
    double timeout_s = 0;
    double rounds = 0;
    double pause_s = 0;
    /// Who may be waiting for a shared turn.
    double users = 0;
};

double length_s(const Steps& steps, const Guess& guess);

double length_s(const Node& step, const Guess& guess) {
    if (!step.enabled) {
        return 0;
    }
    if (step.is_request()) {
        return guess.response_s.value_or(step.request().timeout_s.value_or(guess.timeout_s));
    }
    if (const auto* pause = step.as<Pause>()) {
        return pause->expression.isEmpty() ? pause->length.max_s : guess.pause_s;
    }
    if (const auto* pace = step.as<Pace>()) {
        return pace->period_s * (pace->is_shared ? guess.users : 1);
    }
    const auto* repeat = step.as<Repeat>();
    const bool is_open = repeat != nullptr ? !repeat->expression.isEmpty()
                                           : step.as<Loop>() != nullptr || step.as<ForEach>() != nullptr;
    const double rounds = is_open ? guess.rounds : repeat != nullptr ? repeat->times : 1;
    return std::min(limits::duration_s, rounds * length_s(step.children, guess));
}

double length_s(const Steps& steps, const Guess& guess) {
    double sum = 0;
    for (const Node& step : steps) {
        sum += length_s(step, guess);
    }
    return sum;
}

bool has_step(const Steps& steps, bool (*is_wanted)(const Node&)) {
    return std::ranges::any_of(steps, [&](const Node& each) {
        return each.enabled && (is_wanted(each) || has_step(each.children, is_wanted));
    });
}

bool repeats_a_request(const Steps& steps) {
    return std::ranges::any_of(steps, [](const Node& each) {
        return each.enabled && !each.once && (each.is_request() || repeats_a_request(each.children));
    });
}

void remove_paces(Steps& steps, const QString& clock) {
    std::erase_if(steps, [&](const Node& each) {
        return each.as<Pace>() != nullptr && each.as<Pace>()->clock == clock;
    });
    for (Node& step : steps) {
        remove_paces(step.children, clock);
    }
}

class LoadMaker {
public:
    LoadMaker(const Crowd& crowd, Steps steps, const Timers& timers, double timeout_s, Values& values)
        : element_(*crowd.group), threads_(crowd.threads), timers_(timers), values_(values),
          report_(values.report()), slow_{{}, timeout_s, 1000, 60, crowd.all_threads},
          likely_{1, 0, 10, 1, threads_.running.peak()}, loops_(threads_.loops) {
        made_.steps = std::move(steps);
    }

    GroupLoad make() {
        settle_pass();
        const std::optional<Shaping>& shaping = timers_.shaping();
        const bool has_once = has_step(made_.steps, [](const Node& each) { return each.once; });
        if (threads_.follows_timer && !shaping) {
            report_.refuse(
                element_,
                QObject::tr(
                    "Its threads follow a Throughput Shaping Timer, but none applies to its samplers. "
                    "Enable the timer, or write a number of threads."));
        } else if (threads_.arrivals) {
            as_arrivals({tidied(threads_.arrivals->profile), threads_.arrivals->arrivals});
        } else if (threads_.follows_timer && !has_once && shaping->samples > 0) {
            remove_paces(made_.steps, shaping->clock);
            as_arrivals({tidied(
                shaping->rate.cut_at(threads_.running.duration_s()).scaled(1, 1 / shaping->samples))});
            report_.note(
                element_,
                QObject::tr("It starts as many threads as its timer needs, so it becomes arrivals: %1.")
                    .arg(describe(made_.load)));
        } else if (const auto rate = is_one_visit_each() ? slope_of(threads_.started) : std::nullopt) {
            as_arrivals({tidied(*rate)});
            report_.note(element_, QObject::tr("Each thread makes one pass, so threads become arrivals."));
        } else {
            as_users();
        }
        return std::move(made_);
    }

private:
    void settle_pass() {
        Steps& steps = made_.steps;
        if (!threads_.arrivals && !steps.empty() && is_endless(steps.back()) && !steps.back().once) {
            Steps body = std::move(steps.back().children);
            steps.pop_back();
            for (Node& step : steps) {
                step.once = true;
            }
            append(steps, std::move(body));
            loops_.reset();
            made_.is_inner_loop = true;
            report_.note(
                element_,
                QObject::tr(
                    "Its endless loop becomes the scenario's own. A user takes the steps before it once."));
        }
        // A thread that has nothing to repeat makes one pass.
        loops_ = repeats_a_request(steps) ? loops_ : 1;
        for (Node& step : steps) {
            visit_nodes(step, [&](Node& each) { each.once = each.once && loops_ != 1; });
        }
    }

    /// Whether the threads are no more than visitors who come at a rate.
    bool is_one_visit_each() const {
        const bool has_loop = has_step(made_.steps, [](const Node& each) {
            return each.as<Loop>() != nullptr || each.as<Repeat>() != nullptr;
        });
        return loops_ == 1 && !timers_.has_paces() && !values_.uses_user_number && !values_.ends_with_rows &&
               !(threads_.has_duration && has_loop);
    }

    void as_arrivals(const RateLoad& load) {
        const double passes = loops_.value_or(1);
        made_.load = load;
        made_.loops = passes > 1 ? std::optional(static_cast<int>(std::min(passes, 1e9))) : std::nullopt;
        made_.end_s = load.profile.duration_s() + passes * length_s(made_.steps, likely_);
        made_.overrun_s = passes * length_s(made_.steps, slow_);
    }

    Profile shaped(const Profile& users, const Shaping& shaping) {
        const auto period_s = shaping.user_period_s;
        if (!period_s) {
            return users.cut_at(shaping.rate.peak() > 0 ? shaping.rate.duration_s() : 0);
        }
        report_.note(
            *shaping.timer,
            QObject::tr("Each user keeps one pace, and the number of users follows the schedule, up to "
                        "all the threads at its peak. With few threads, the rate changes in steps."));
        return lower_of(shaping.rate.scaled(1, *period_s), users);
    }

    void as_users() {
        Profile users = threads_.running;
        // A user who has done its loops does not come back, so a later wave needs users of its own.
        if (loops_ && users.peak() < threads_.count() - 0.5) {
            std::vector<Point> points = threads_.started.points();
            points.push_back({users.duration_s(), threads_.count()});
            users = Profile(std::move(points));
            report_.note(
                element_,
                QObject::tr("Its threads stay until they have done their loops, or the last row ends."));
        }
        if (const auto& shaping = timers_.shaping()) {
            users = shaped(users, *shaping);
        }
        const bool has_no_end = !threads_.has_duration && users.duration_s() >= limits::duration_s;
        const auto done_s = [&](const Guess& guess) {
            return std::ceil(threads_.last_start_s() + *loops_ * length_s(made_.steps, guess));
        };
        if (loops_) {
            made_.loops = static_cast<int>(std::min(*loops_, 1e9));
            // Long enough that no user is cut short, however slow the server is.
            users = has_no_end ? users.cut_at(std::min(done_s(slow_), limits::duration_s / 2)) : users;
            report_.note(
                element_,
                QObject::tr("Each user leaves after its loops. The profile is a ceiling, and the run ends "
                            "when the last user has left."));
        } else if (has_no_end) {
            users = users.cut_at(threads_.last_start_s() + endless_hold_s);
            report_.note(element_,
                         QObject::tr("It runs until it is stopped. Its profile holds the full load for %1.")
                             .arg(format_duration(endless_hold_s)));
        }
        made_.load = UserLoad{tidied(users)};
        made_.end_s = loops_ ? std::min(done_s(likely_), users.duration_s()) : users.duration_s();
    }

    const Element& element_;
    const Threads& threads_;
    const Timers& timers_;
    Values& values_;
    Report& report_;
    Guess slow_;
    Guess likely_;
    std::optional<double> loops_;
    GroupLoad made_;
};

} // namespace

GroupLoad load_of(const Crowd& crowd, Steps steps, const Timers& timers, double timeout_s, Values& values) {
    return LoadMaker(crowd, std::move(steps), timers, timeout_s, values).make();
}

} // namespace kneepoint::jmx
