#include "core/import/jmx/jmx_load.h"

#include "core/base/format.h"
#include "core/import/curves.h"
#include "core/plan/limits.h"

#include <QObject>

#include <cmath>

namespace kneepoint::jmx {
namespace {

/// How long to hold the load of a group that JMeter would run until it is stopped.
constexpr double endless_hold_s = 600;

class LoadMaker {
public:
    LoadMaker(const Group& group, double timeout_s, Report& report)
        : element_(*group.element), threads_(group.threads), pass_(group.pass), timeout_s_(timeout_s),
          report_(report), load_{pass_.steps} {}

    GroupLoad unpaced() {
        if (threads_.follows_timer) {
            report_.refuse(
                element_,
                QObject::tr(
                    "Its threads follow a Throughput Shaping Timer, but none applies to its samplers. "
                    "Enable the timer, or write a number of threads."));
        }
        if (const auto rate = pass_.loops == 1 ? slope_of(threads_.started) : std::nullopt) {
            load_.profile = delayed(*rate, pass_.lead_s);
            report_.note(element_, QObject::tr("Each thread makes one pass, so threads become arrivals: %1.")
                                       .arg(describe(load_.profile)));
            return load_;
        }
        Profile users = threads_.running;
        // A user who has done its loops does not come back, so a later wave needs users of its own.
        if (pass_.loops && users.peak() < threads_.count() - 0.5) {
            std::vector<Point> points = threads_.started.points();
            points.push_back({users.duration_s(), threads_.count()});
            users = Profile(std::move(points));
            report_.note(
                element_,
                QObject::tr("Its threads stay until they have done their loops, or the last row ends."));
        }
        if (pass_.lead_s > 0) {
            users = lower_of(users, delayed(users, pass_.lead_s));
            report_.note(
                element_,
                QObject::tr(
                    "Users start %1 s later than its threads, which pause before their first request.")
                    .arg(format_number(pass_.lead_s)));
        }
        return as_users(users);
    }

    GroupLoad paced(const Profile& pass_rate) {
        if (pass_rate.area() <= 0) {
            load_.profile = Profile();
            return load_;
        }
        return load_.has_once() ? paced_users(pass_rate) : paced_arrivals(pass_rate);
    }

private:
    /// Whether the curve runs to the limit of a run: the group has no duration, and no timer's schedule ends
    /// it.
    bool is_endless(const Profile& profile) const {
        return !threads_.has_duration && profile.duration_s() >= limits::duration_s;
    }

    Profile with_an_end(const Profile& profile) {
        if (!is_endless(profile)) {
            return profile;
        }
        report_.note(element_,
                     QObject::tr("It runs until it is stopped. Its profile holds the full load for %1.")
                         .arg(format_duration(endless_hold_s)));
        return profile.cut_at(threads_.last_start_s() + endless_hold_s);
    }

    GroupLoad as_users(Profile users) {
        load_.unit = Unit::Users;
        if (pass_.loops) {
            load_.loops = static_cast<int>(std::min(*pass_.loops, 1e9));
            double longest_pass_s = 0;
            for (const Node& step : load_.steps) {
                longest_pass_s += timeout_s_ + step.request().think.max_s;
            }
            if (is_endless(users)) {
                // Long enough that no user is cut short, however slow the server is.
                users = users.cut_at(
                    std::ceil(threads_.last_start_s() + pass_.lead_s + *pass_.loops * longest_pass_s));
            }
            report_.note(element_, QObject::tr("Each user leaves after its loops, %1 of them. The profile is "
                                               "a ceiling, and the run ends "
                                               "when the last user has left.")
                                       .arg(*load_.loops));
        }
        load_.profile = tidied(pass_.loops ? users : with_an_end(users));
        return load_;
    }

    GroupLoad paced_arrivals(Profile rate) {
        if (pass_.loops) {
            // Threads that leave cannot make passes faster than new threads bring them.
            const double passes = threads_.count() * *pass_.loops;
            const double ramp_s = threads_.last_start_s() - threads_.first_start_s();
            rate = ramp_s > 0 ? rate.capped_at(passes / ramp_s) : rate;
            rate = rate.cut_at(rate.time_of_area(passes));
        }
        rate = tidied(pass_.loops ? rate : with_an_end(rate));
        if (rate.area() > 0 && rate.total_vus() == 0) {
            // A timer never holds back the first sample.
            rate = Profile({{0, 0},
                            {threads_.first_start_s(), 0},
                            {threads_.first_start_s(), 1},
                            {threads_.first_start_s() + 1, 1}});
        }
        load_.profile = tidied(rate);
        report_.note(
            element_,
            QObject::tr(
                "Its throughput timer counts samples, %1 in each pass. As passes, that is: %2. Unlike "
                "threads, these arrive on time however slow the server is.")
                .arg(QString::number(pass_.pacings.front().gaps_s.size()), describe(rate)));
        return load_;
    }

    /// As arrivals, every VU would send the Once Only steps. So the threads become concurrent users, whose
    /// think times set the rate.
    GroupLoad paced_users(const Profile& rate) {
        const double peak = rate.peak();
        const double users = threads_.follows_timer
                                 ? std::min(threads_.count(), std::ceil(peak * std::max(1.0, pass_.think_s)))
                                 : threads_.running.peak();
        const double period_s = users / peak;
        const bool holds_once_steps = std::ranges::any_of(pass_.pacings, &Pacing::holds_once_steps);
        const double pause_s =
            std::max(0.0, period_s - pass_.think_s) /
            std::ranges::count_if(load_.steps, [](const Node& step) { return !step.once; });
        for (Node& node : load_.steps) {
            Request& step = node.request();
            const double added_s = !node.once || holds_once_steps ? std::round(pause_s * 1e6) / 1e6 : 0;
            step.think = {step.think.min_s + added_s, step.think.max_s + added_s};
        }
        // Users who arrive over one period keep the pace from the start, and do not move in lockstep.
        const double start_s = threads_.first_start_s();
        const Profile spread(
            {{start_s, 0}, {start_s + period_s, users}, {start_s + period_s + limits::duration_s, users}});
        const Profile wanted =
            traced({rate}, [&](const std::vector<double>& levels) { return levels[0] * period_s; });
        report_.note(
            element_,
            QObject::tr(
                "It has Once Only steps, so its throughput is kept by users with think time. The time "
                "that responses take lowers it."));
        return as_users(lower_of(pass_.loops ? lower_of(wanted, threads_.running) : wanted, spread));
    }

    const Element& element_;
    const Threads& threads_;
    const Pass& pass_;
    double timeout_s_;
    Report& report_;
    GroupLoad load_;
};

} // namespace

GroupLoad load_of(const Group& group, std::span<const Group> together, double timeout_s, Values& values) {
    LoadMaker maker(group, timeout_s, values.report());
    return is_paced(group, values) ? maker.paced(pass_rate_of(group, together, values)) : maker.unpaced();
}

} // namespace kneepoint::jmx
