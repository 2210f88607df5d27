#include "core/plan/plan.h"

#include "core/base/format.h"
#include "core/base/printable.h"
#include "core/plan/limits.h"
#include "core/plan/scenarios.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

Unit unit_of(const Plan& plan) {
    return plan.body_bytes ? Unit::Bytes : plan.closed ? Unit::Users : Unit::Rate;
}

const QStringList& unit_keys() {
    static const QStringList keys{"rate", "users", "bytes"};
    return keys;
}

QString label_of(Unit unit) {
    return std::array{QObject::tr("VU/s"), QObject::tr("users"), QObject::tr("bytes")}.at(
        static_cast<std::size_t>(unit));
}

double highest_level(Unit unit) {
    return unit == Unit::Bytes ? limits::level : unit == Unit::Users ? limits::users : limits::rate_per_s;
}

bool same_load(const Plan& first, const Plan& second) {
    const auto load_of = [](const Scenario& each) { return std::tie(each.profile, each.closed, each.loops); };
    if (has_own_profiles(first) || has_own_profiles(second)) {
        return first.events == second.events &&
               std::ranges::equal(first.scenarios, second.scenarios, {}, load_of, load_of);
    }
    return first.profile == second.profile && first.closed == second.closed &&
           first.body_bytes == second.body_bytes && first.events == second.events;
}

Result<> add_resolve(Plan& plan, const QString& text) {
    const QString host = text.section('=', 0, 0).trimmed().toLower();
    if (!text.contains('=') || host.isEmpty()) {
        return bad_input(QObject::tr("\"%1\" is not HOST=ADDRESS. Write it as in shop.test=127.0.0.1.")
                             .arg(text.left(100)),
                         "resolve");
    }
    plan.resolve[host] = text.section('=', 1).split(QRegularExpression(R"([\s,\[\]]+)"), Qt::SkipEmptyParts);
    return {};
}

const Profile& drawn_profile(const Plan& plan) {
    return plan.body_bytes ? *plan.body_bytes : plan.profile;
}

void set_drawn_profile(Plan& plan, Profile curve, std::optional<double> steady_rate) {
    plan.profile = steady_rate ? Profile({{0, *steady_rate}, {curve.duration_s(), *steady_rate}}) : curve;
    plan.body_bytes = steady_rate ? std::optional(std::move(curve)) : std::nullopt;
}

std::optional<double> steady_rate(const Plan& plan) {
    return plan.body_bytes ? std::optional(plan.profile.peak()) : std::nullopt;
}

void add_event(Plan& plan, Event event) {
    const auto place = std::ranges::upper_bound(plan.events, event.time_s, {}, &Event::time_s);
    plan.events.insert(place, std::move(event));
}

QString label_of(const Event& event) {
    const QString name = event.name.isEmpty() ? event.command.value(0, QObject::tr("marker")) : event.name;
    return printable(name.simplified()).left(60);
}

QString describe_load(const Plan& plan) {
    if (has_own_profiles(plan) && plan.scenarios.size() > 1 && !plan.closed && has_measured_load(plan)) {
        return QObject::tr("up to %1 · %2 scenarios, of rates and users")
            .arg(format_duration(plan.profile.duration_s()))
            .arg(plan.scenarios.size());
    }
    if (plan.closed) {
        const std::int64_t users = std::llround(plan.profile.peak());
        return (users == 1 ? QObject::tr("%1 · %2 user") : QObject::tr("%1 · up to %2 users"))
            .arg(format_duration(plan.profile.duration_s()), format_count(users));
    }
    if (!plan.body_bytes) {
        return describe(plan.profile);
    }
    return QObject::tr("%1 · up to %2 at %3 VU/s · %4 in all")
        .arg(format_duration(plan.profile.duration_s()), format_bytes(plan.body_bytes->peak()),
             format_number(plan.profile.peak()), format_bytes(plan.body_bytes->area() * plan.profile.peak()));
}

QString command_line(const QStringList& command) {
    QStringList words;
    for (QString word : command) {
        const bool needs_quotes = word.isEmpty() || word.contains(QRegularExpression("\\s"));
        word.replace('"', R"(""")");
        words << (needs_quotes ? '"' + word + '"' : word);
    }
    return words.join(' ');
}

QString describe_commands(const std::vector<Event>& events) {
    QStringList lines;
    for (const Event& event : events) {
        if (!event.command.isEmpty()) {
            // No control character may hide part of a command from the person who is asked to trust it.
            lines << QObject::tr("  at %1: %2")
                         .arg(format_duration(event.time_s),
                              printable(command_line(event.command), QChar::ReplacementCharacter));
        }
    }
    return lines.join('\n');
}

} // namespace kneepoint
