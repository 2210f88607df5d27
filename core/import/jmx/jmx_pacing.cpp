#include "core/import/jmx/jmx_pacing.h"

#include "core/import/curves.h"
#include "core/plan/limits.h"

#include <QObject>

#include <cmath>

namespace kneepoint::jmx {
namespace {

/// The first five are a Constant Throughput Timer's `calcMode`.
enum class Mode { ThisThread, AllThreads, GroupThreads, AllShared, GroupShared, Shaping, Precise };

Mode mode_of(const Element& timer, Values& values) {
    if (timer.type != "ConstantThroughputTimer") {
        return timer.type == "VariableThroughputTimer" ? Mode::Shaping : Mode::Precise;
    }
    // Plans have it as a number, as a resource key, or in the words of JMeter's window.
    static const QStringList labels{
        "this thread only", "all active threads", "all active threads in current thread group",
        "all active threads (shared)", "all active threads in current thread group (shared)"};
    const QString text = values.plain(timer, timer["calcMode"].text).value_or("?").trimmed();
    for (int mode = 0; mode < labels.size(); ++mode) {
        if (text.isEmpty() ||
            QStringList{QString::number(mode), QString("calcMode.%1").arg(mode + 1), labels[mode]}.contains(
                text)) {
            return static_cast<Mode>(mode);
        }
    }
    values.report().refuse(
        timer,
        QObject::tr("Its mode \"%1\" is not known. Save the plan from JMeter again.").arg(text.left(60)));
    return Mode::ThisThread;
}

bool keeps_time_for_each_thread(Mode mode) {
    return mode <= Mode::GroupThreads;
}

/// The timer's throughput in samples per second. A schedule starts with the first sample, at `start_s`.
Profile throughput_of(const Element& timer, Mode mode, double start_s, Values& values) {
    if (mode == Mode::Shaping) {
        std::vector<Point> points{{start_s, 0}};
        for (const auto& row : rows_of(timer, "load_profile", 3, values)) {
            const double from_s = points.back().time_s;
            points.insert(points.end(), {{from_s, row[0]}, {from_s + row[2], row[1]}});
        }
        return Profile(std::move(points));
    }
    const double period_s =
        mode == Mode::Precise ? values.load_figure(timer, timer["throughputPeriod"].text) : 60;
    const double rate = values.load_figure(timer, timer["throughput"].text) / period_s;
    if (!(rate > 0 && rate <= limits::rate_per_s)) {
        values.report().refuse(
            timer, QObject::tr("Its throughput is 0, or too high to send. Change it, or disable the timer."));
        return {};
    }
    return Profile({{0, rate}, {limits::duration_s, rate}});
}

bool shares(const Group& other, const Element& timer, Mode mode, Values& values) {
    return mode == Mode::AllThreads || std::ranges::any_of(other.pass.pacings, [&](const Pacing& each) {
               return values.report().spend(1) &&
                      (mode == Mode::AllShared ? mode_of(*each.timer, values) == mode
                                               : mode == Mode::Shaping && each.timer == &timer);
           });
}

/// The threads that one timer's throughput is spread over.
struct Crowd {
    Profile threads;
    double first_start_s = 0;
};

Crowd crowd_of(const Group& group, std::span<const Group> together, const Element& timer, Mode mode,
               Values& values) {
    std::vector<Profile> parts;
    double first_start_s = INFINITY;
    qint64 points = 0;
    for (const Group& other : together) {
        if (&other == &group || shares(other, timer, mode, values)) {
            parts.push_back(other.threads.running);
            points += std::ssize(parts.back().points());
            first_start_s = std::min(first_start_s, other.threads.first_start_s());
        }
    }
    if (parts.size() > 1) {
        values.report().note(timer, QObject::tr("Its throughput is split among several groups, in proportion "
                                                "to their threads as configured."));
    }
    return {values.report().spend(points * (16 + std::ssize(parts))) ? sum_of(parts) : Profile(),
            first_start_s};
}

} // namespace

bool is_paced(const Group& group, Values& values) {
    return std::ranges::any_of(group.pass.pacings, [&](const Pacing& each) {
        return group.pass.loops != 1 || !keeps_time_for_each_thread(mode_of(*each.timer, values));
    });
}

Profile pass_rate_of(const Group& group, std::span<const Group> together, Values& values) {
    const std::vector<Pacing>& pacings = group.pass.pacings;
    // The group's threads, and then each timer's throughput and the threads that share it.
    std::vector<Profile> inputs{group.threads.running};
    std::vector<Mode> modes;
    qint64 cost = 0;
    for (const Pacing& pacing : pacings) {
        modes.push_back(mode_of(*pacing.timer, values));
        const Crowd crowd = crowd_of(group, together, *pacing.timer, modes.back(), values);
        inputs.push_back(throughput_of(*pacing.timer, modes.back(), crowd.first_start_s, values));
        inputs.push_back(crowd.threads);
        cost += 16 + std::ssize(pacing.gaps_s);
        if (values.report().fault()) {
            return {};
        }
    }
    return traced(inputs, [&](const std::vector<double>& levels) {
        if (!values.report().spend(cost)) {
            return 0.0;
        }
        // Never zero threads: a ramp's first thread runs from its first moment.
        const double threads = std::max(levels[0], 1e-12);
        // The time that one thread takes for a pass, assuming instant responses.
        double period_s = group.pass.think_s;
        double queued_s = 0;
        for (std::size_t i = 0; i < pacings.size(); ++i) {
            const double crowd = modes[i] == Mode::ThisThread ? 1 : std::max(threads, levels[2 * i + 2]);
            const double interval_s = crowd / levels[2 * i + 1];
            double paced_s = 0;
            for (const double gap_s : pacings[i].gaps_s) {
                // A thread that falls behind its own schedule does not catch up. In a shared schedule,
                // another thread takes its turn.
                paced_s += keeps_time_for_each_thread(modes[i]) ? std::max(interval_s, gap_s) : interval_s;
            }
            // Timers in a shared mode all take their turns from one schedule.
            queued_s += modes[i] == Mode::AllShared || modes[i] == Mode::GroupShared ? paced_s : 0;
            period_s = std::max({period_s, paced_s, queued_s});
        }
        return threads / period_s;
    });
}

} // namespace kneepoint::jmx
