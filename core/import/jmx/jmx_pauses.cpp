#include "core/import/jmx/jmx_pauses.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>
#include <numbers>
#include <numeric>

namespace kneepoint::jmx {
namespace {

Think& operator+=(Think& sum, const Think& more) {
    const auto tidy = [](double seconds) { return std::round(seconds * 1e6) / 1e6; };
    return sum = {tidy(sum.min_s + more.min_s), tidy(sum.max_s + more.max_s)};
}

/// Reads a delay in milliseconds: a number, or a range from `${__Random(min,max)}`.
Think delay_in(const Element& element, const char* key, Values& values) {
    static const QRegularExpression drawn(R"(^\$\{random:(\d+)-(\d+)\}$)");
    if (const auto fixed = values.number(element, element[key].text, 0)) {
        return {std::max(0.0, *fixed) / 1e3, std::max(0.0, *fixed) / 1e3};
    }
    const auto range = drawn.match(values.text(element, element[key].text, Place::Verbatim).trimmed());
    if (!range.hasMatch()) {
        values.report().unsupported(
            element, QObject::tr("Its pause is not known before the run, so it is left out. Set the think "
                                 "time, or the load will be higher than JMeter's."));
    }
    const auto [least, most] = std::minmax({range.captured(1).toDouble(), range.captured(2).toDouble()});
    return {least / 1e3, most / 1e3};
}

Think pause_of(const Element& timer, Values& values) {
    Think pause = delay_in(timer, "ConstantTimer.delay", values);
    const double range_s = delay_in(timer, "RandomTimer.range", values).mean_s();
    if (timer.type == "UniformRandomTimer" || range_s == 0) {
        return pause += {0, range_s};
    }
    double mean_s = pause.mean_s() + range_s;
    double deviation_s = std::sqrt(range_s / 1e3);
    if (timer.type == "GaussianRandomTimer") {
        // JMeter takes the absolute value, which makes this the mean of a folded normal.
        const double ratio = pause.mean_s() / range_s;
        mean_s = range_s * (std::sqrt(2 / std::numbers::pi) * std::exp(-ratio * ratio / 2) +
                            ratio * std::erf(ratio / std::numbers::sqrt2));
        deviation_s = range_s;
    }
    values.report().note(timer, QObject::tr("It becomes an even range with the same mean."));
    const double half_s = std::min(mean_s, std::numbers::sqrt3 * deviation_s);
    return {mean_s - half_s, mean_s + half_s};
}

/// Moves each pause to a step before it, so that a first pass and a repeated one both keep their length.
void place_pauses(std::vector<Action>& actions, Pass& pass) {
    std::optional<std::size_t> last_repeated;
    // `wrapped` sums the pauses of repeated actions before the first repeated step; `carried` those of `once`
    // actions after it.
    Think wrapped;
    Think carried;
    for (Action& action : actions) {
        if (!last_repeated) {
            wrapped += action.once ? Think() : action.pause;
            if (pass.steps.empty()) {
                pass.lead_s += action.pause.mean_s();
            } else {
                pass.steps.back().request().think += action.pause;
            }
        } else {
            (action.once ? carried : pass.steps[*last_repeated].request().think) += action.pause;
        }
        pass.think_s += action.once ? 0 : action.pause.mean_s();
        if (action.step) {
            action.step->once = action.once;
            action.step->request().think = action.once ? std::exchange(carried, {}) : Think();
            last_repeated = action.once ? last_repeated : pass.steps.size();
            pass.steps.push_back(std::move(*action.step));
        }
    }
    if (last_repeated) {
        pass.steps[*last_repeated].request().think += wrapped;
    }
}

std::vector<Pacing> pacings_of(const std::vector<Action>& actions, double think_s, Report& report) {
    std::vector<Pacing> pacings;
    QHash<const Element*, std::size_t> places;
    double time_s = 0;
    for (const Action& action : actions) {
        for (const Element* timer : action.pacers) {
            if (!places.contains(timer)) {
                places[timer] = pacings.size();
                pacings.push_back({timer});
            }
            Pacing& pacing = pacings[places[timer]];
            pacing.holds_once_steps = pacing.holds_once_steps || action.once;
            pacing.gaps_s.insert(pacing.gaps_s.end(), action.once ? 0 : 1, time_s);
        }
        time_s += action.once ? 0 : action.pause.mean_s();
    }
    std::erase_if(pacings, [&](const Pacing& each) {
        if (each.gaps_s.empty()) {
            report.unsupported(
                *each.timer, QObject::tr("It holds back only steps that are sent once, so it is left out."));
        }
        return each.gaps_s.empty();
    });
    // So far `gaps_s` holds times within the pass. Convert them to gaps; the last one wraps into the next
    // pass.
    for (Pacing& pacing : pacings) {
        std::vector<double>& gaps = pacing.gaps_s;
        const double last_s = think_s - gaps.back() + gaps.front();
        std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
        gaps.front() = last_s;
    }
    return pacings;
}

} // namespace

bool is_pause(const Element& sampler) {
    return sampler.type == "TestAction" && sampler["ActionProcessor.action"].text == "1";
}

Action timed_action(const Element& sampler, const InScope& scope, Values& values) {
    Action action{.pause =
                      is_pause(sampler) ? delay_in(sampler, "ActionProcessor.duration", values) : Think()};
    for (const Element* element : scope) {
        if (element->role == Role::Timer) {
            action.pause += pause_of(*element, values);
        } else if (element->role == Role::Pacer) {
            action.pacers.push_back(element);
        }
    }
    return action;
}

Pass pass_from(std::vector<Action> actions, Report& report) {
    Pass pass;
    place_pauses(actions, pass);
    pass.pacings = pacings_of(actions, pass.think_s, report);
    return pass;
}

} // namespace kneepoint::jmx
