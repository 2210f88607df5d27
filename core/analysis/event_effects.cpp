#include "core/analysis/event_effects.h"

#include "core/base/format.h"

#include <QObject>

#include <span>

namespace kneepoint {
namespace {

/// How the server did in the seconds before an event.
struct Before {
    double served_share = 1;
    double failed_share = 0;
    bool slow = false;
    /// Where the load is too much anyway: the most ok VUs that can be asked of a second. Nothing else then
    /// counts.
    std::optional<double> most_served;
};

std::optional<Before> before(std::span<const Bin> bins, std::size_t end) {
    Bin sum;
    int slow = 0;
    const auto recent = bins.first(end).last(std::min<std::size_t>(end, 5));
    for (const Bin& bin : recent) {
        sum.served += bin.served;
        sum.expected += bin.expected;
        sum.failed += bin.failed;
        sum.judged += bin.judged;
        slow += bin.slow ? 1 : 0;
    }
    if (sum.served == 0 || sum.expected == 0 || sum.judged == 0) {
        return std::nullopt;
    }
    return Before{std::min(1.0, sum.served / sum.expected), sum.failed / sum.judged,
                  slow > std::ssize(recent) / 2};
}

/// The share of its usual throughput that a second lacks, or zero where that is within chance.
double shortfall(const Bin& bin, const Before& usual, const Baseline& baseline) {
    const double due = std::min(bin.expected * usual.served_share, usual.most_served.value_or(INFINITY));
    const double chance =
        0.03 * due + 3 * std::sqrt(2 * due * baseline.mean_ms / 1000 + usual.failed_share * due + 0.3);
    return !bin.tainted && due - bin.served > chance ? 1 - bin.served / due : 0;
}

bool is_normal(const Bin& bin, const Before& usual, const Baseline& baseline) {
    const bool failing = bin.failed > (usual.failed_share + 0.01) * bin.judged +
                                          3 * std::sqrt(usual.failed_share * bin.judged);
    return bin.tainted || ((usual.most_served || (!failing && (usual.slow || !bin.slow))) &&
                           shortfall(bin, usual, baseline) == 0);
}

/// The first second from `from` on that starts three normal ones, or normal ones up to the end.
std::optional<std::size_t> back_to_normal(const Evidence& evidence, const Before& usual, std::size_t from) {
    std::size_t streak = 0;
    std::size_t next = from;
    for (; next < evidence.bins.size() && streak < 3; ++next) {
        streak = is_normal(evidence.bins[next], usual, evidence.baseline) ? streak + 1 : 0;
    }
    return streak > 0 ? std::optional(next - streak) : std::nullopt;
}

} // namespace

std::vector<EventEffect> event_effects(const Run& run, const Evidence& evidence,
                                       const std::vector<Stretch>& overloads) {
    const std::vector<Event>& events = run.plan.events;
    const std::vector<Bin>& bins = evidence.bins;
    const auto second_of = [&](double time_s) {
        return std::min(bins.size(), static_cast<std::size_t>(time_s));
    };
    std::vector<EventEffect> effects;
    std::optional<Before> normal;
    for (std::size_t i = 0; i < events.size() && events[i].time_s <= run.info.duration_s; ++i) {
        EventEffect& effect = effects.emplace_back(
            EventEffect{events[i], run.info.command_faults.value(static_cast<qsizetype>(i))});
        const std::size_t begin = second_of(events[i].time_s);
        auto just_before = before(bins, begin);
        normal = normal ? normal : just_before;
        if (!normal || begin == bins.size()) {
            continue;
        }
        const std::size_t end =
            std::max(begin + 1, i + 1 < events.size() ? second_of(events[i + 1].time_s) : bins.size());
        // Trouble that starts long after an event is not its doing.
        const std::size_t latest_onset = std::min(end, begin + 15);
        Before usual = *normal;
        const auto first_trouble = [&] {
            std::size_t second = begin;
            while (second < latest_onset && is_normal(bins[second], usual, evidence.baseline)) {
                ++second;
            }
            return second;
        };
        std::size_t onset = first_trouble();
        effect.in_overload =
            just_before && std::ranges::any_of(overloads, [&](const Stretch& overload) {
                return onset < latest_onset && onset + 2 >= overload.begin && onset < overload.end;
            });
        if (effect.in_overload) {
            usual.most_served = just_before->most_served = bins[begin - 1].served;
            onset = first_trouble();
        }
        effect.dip = 0;
        effect.disturbed = onset < latest_onset;
        const auto recovered = effect.disturbed ? back_to_normal(evidence, usual, onset) : begin;
        if (recovered) {
            effect.recovery_s = std::max(0.0, static_cast<double>(*recovered) - events[i].time_s);
        }
        for (std::size_t second = onset; just_before && second < std::min(end, recovered.value_or(end));
             ++second) {
            effect.dip = std::max(*effect.dip, shortfall(bins[second], *just_before, evidence.baseline));
        }
    }
    return effects;
}

QString describe(const EventEffect& effect) {
    const QString what =
        QObject::tr("\"%1\" at %2").arg(label_of(effect.event), format_duration(effect.event.time_s));
    const QString start = effect.fault.isEmpty() ? what : QObject::tr("%1 (%2)").arg(what, effect.fault);
    if (!effect.dip) {
        return QObject::tr("%1: too little load around it to judge.").arg(start);
    }
    if (!effect.disturbed) {
        return (effect.in_overload ? QObject::tr("%1: no effect that can be told from the overload.")
                                   : QObject::tr("%1: no effect."))
            .arg(start);
    }
    const QString dip = *effect.dip > 0
                            ? QObject::tr("throughput dipped %1%").arg(std::llround(100 * *effect.dip))
                            : QObject::tr("throughput did not dip");
    return effect.recovery_s ? QObject::tr("%1: %2; back to normal within %3.")
                                   .arg(start, dip, format_duration(std::ceil(*effect.recovery_s)))
                             : QObject::tr("%1: %2; not back to normal by the end.").arg(start, dip);
}

} // namespace kneepoint
