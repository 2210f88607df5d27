#include "core/analysis/wording.h"

#include "core/analysis/generator_health.h"
#include "core/base/format.h"

#include <QObject>
#include <QStringList>

namespace kneepoint {
namespace {

/// The end of a sentence that starts with "it".
QString what_it_does(Cause cause) {
    switch (cause) {
    case Cause::Timeout:
        return QObject::tr("times out");
    case Cause::Refused:
        return QObject::tr("refuses connections");
    case Cause::Reset:
        return QObject::tr("drops connections");
    case Cause::Check:
        return QObject::tr("gives answers that fail a check");
    default:
        break;
    }
    if (cause == http_cause(429)) {
        return QObject::tr("answers 429: this is a rate limit, and the server behind it may take more");
    }
    return cause == http_cause(503) ? QObject::tr("rejects with 503")
                                    : QObject::tr("fails with %1").arg(label_of(cause));
}

QString what_it_does(const Symptoms& symptoms) {
    QStringList stages;
    if (symptoms.queues) {
        stages << QObject::tr("queues");
    }
    if (symptoms.collapses) {
        stages << QObject::tr("collapses");
    }
    if (symptoms.failure) {
        stages << what_it_does(*symptoms.failure);
    }
    return stages.isEmpty() ? QObject::tr("falls behind") : stages.join(QObject::tr(", then "));
}

QString cure_for(Cause cause, const Plan& plan) {
    if (!plan.proxy.isEmpty() &&
        (cause == Cause::Refused || cause == http_cause(407) || cause == http_cause(401))) {
        return cause == Cause::Refused
                   ? QObject::tr("The proxy accepts no connection: check its host and port.")
                   : QObject::tr("Check the credentials, the proxy's too.");
    }
    if (plan.http == HttpVersion::Http2 &&
        (cause == Cause::Tls || cause == Cause::Protocol || cause == Cause::Reset)) {
        return QObject::tr("The server may not offer HTTP/2. Try the request once to see why.");
    }
    switch (cause) {
    case Cause::Refused:
        return QObject::tr(
            "Nothing accepts connections there: check that the server runs, and its host and port.");
    case Cause::Timeout:
        return QObject::tr("No answer came in time: check the server, or raise the timeout.");
    case Cause::Tls:
        return QObject::tr("No TLS connection was made. Try the request once to see why.");
    case Cause::Reset:
    case Cause::Protocol:
        return QObject::tr("Check the port, and http:// against https://.");
    default:
        return is_denial(cause) ? QObject::tr("Check the credentials.")
                                : QObject::tr("Try the request once to see why.");
    }
}

QString failures_sentence(const Outcomes& outcomes) {
    for (const auto& [cause, count] : outcomes.failures.commonest_first()) {
        if (cause != Cause::Stopped) {
            const QString share = format_percent(*error_rate(outcomes.ok(), outcomes.failures));
            return count == outcomes.failures.total_judged()
                       ? QObject::tr("%1 failed (%2).").arg(share, label_of(cause))
                       : QObject::tr("%1 failed (mostly %2).").arg(share, label_of(cause));
        }
    }
    return {};
}

QString likely_cure(const Run& run) {
    const Outcomes& outcomes = run.totals.completed_here;
    if (outcomes.ok() == 0 && outcomes.failures.total_judged() > 0 && !run.info.imported) {
        return cure_for(outcomes.failures.commonest_first().front().first, run.plan);
    }
    const bool is_spread =
        std::ranges::any_of(run.plan.resolve, [](const auto& entry) { return entry.second.size() > 1; });
    return is_spread && outcomes.failures.of(Cause::Refused) > 0
               ? QObject::tr("Check that the server listens on each address given in resolve.")
               : QString();
}

QString waves_sentence(const Plan& plan) {
    const auto is_fixed = [](const Request& request) {
        return request.think.least_s == request.think.most_s;
    };
    const double think_s = mean_think_s(plan);
    bool start_together = plan.profile.level_at(0) >= 10;
    const std::vector<Point>& points = plan.profile.points();
    for (std::size_t i = 1; i < points.size(); ++i) {
        start_together |= points[i].level - points[i - 1].level >= 10 &&
                          points[i].time_s - points[i - 1].time_s < think_s / 2;
    }
    return plan.closed && start_together && think_s >= 0.1 && std::ranges::all_of(plan.requests, is_fixed)
               ? QObject::tr(
                     "Users who start together and pause alike send in waves, which a server feels as "
                     "bursts: ramp them up, or make the think time a range.")
               : QString();
}

QString headroom_sentence(const Verdict& verdict, double expected_rate) {
    const QString expected = format_number(expected_rate);
    const auto percent = [](double fraction) {
        return format_count(std::llround(std::abs(fraction) * 100)) + '%';
    };
    if (verdict.headroom) {
        return *verdict.headroom >= 0 ? QObject::tr("Your expected %1 VU/s leaves %2 headroom.")
                                            .arg(expected, percent(*verdict.headroom))
                                      : QObject::tr("That is %1 short of your expected %2 VU/s.")
                                            .arg(percent(*verdict.headroom), expected);
    }
    if (verdict.kind != Verdict::Kind::NotReached || !verdict.at_least) {
        return {};
    }
    if (verdict.trouble_rate && *verdict.trouble_rate < expected_rate) {
        return QObject::tr("That is below your expected %1 VU/s.").arg(expected);
    }
    const double proven = std::min(*verdict.at_least, verdict.trouble_rate.value_or(INFINITY));
    return proven >= expected_rate
               ? QObject::tr("Your expected %1 VU/s leaves at least %2 headroom.")
                     .arg(expected, percent(proven / expected_rate - 1))
               : QObject::tr("Your expected %1 VU/s is above what it was seen to serve.").arg(expected);
}

QString steady_failures_sentence(const Verdict& verdict) {
    return verdict.breaking_point && !verdict.never_light && verdict.baseline.failure_share >= 0.02
               ? QObject::tr(
                     "Even at the lightest load %1 failed. Only ok VUs count, so it may take more once "
                     "that is mended.")
                     .arg(format_percent(verdict.baseline.failure_share))
               : QString();
}

QString incidents_sentence(const std::vector<double>& times_s) {
    if (times_s.empty()) {
        return {};
    }
    const QString first = format_duration(times_s.front());
    return times_s.size() == 1
               ? QObject::tr("It stumbled at %1 and recovered, so that was not the load.").arg(first)
               : QObject::tr("It stumbled %1 times, first at %2, and recovered.")
                     .arg(QString::number(times_s.size()), first);
}

/// A server that slows as its queue grows shows its best only while the load rises through it.
QString jump_sentence(const Run& run, const Verdict& verdict) {
    const double rate = verdict.breaking_point->value;
    const auto far_above_s = run.plan.profile.cut_at(run.info.duration_s).first_time_at_least(1.5 * rate);
    return verdict.symptoms.queues && !verdict.never_light && far_above_s &&
                   *far_above_s < *verdict.time_s + 1
               ? QObject::tr("The load jumped past that rate, and on a ramp it may take more.")
               : QString();
}

QString word_reached(const Run& run, const Verdict& verdict, QStringList& detail) {
    const Estimate& point = *verdict.breaking_point;
    detail << QObject::tr("Past that it %1.").arg(what_it_does(verdict.symptoms));
    if (verdict.never_light) {
        detail << QObject::tr(
                      "It was overloaded throughout: to see where trouble starts, ramp from 0 to %1 VU/s.")
                      .arg(format_number(2 * point.value));
    } else if (*verdict.trouble_rate < 0.97 * point.value) {
        detail << QObject::tr("Trouble starts at %1 VU/s.").arg(format_number(*verdict.trouble_rate));
    }
    detail << jump_sentence(run, verdict);
    if (const auto& recovery = verdict.recovery) {
        detail << (recovery->complete ? QObject::tr("It recovered within %1 of the overload's end.")
                                            .arg(format_duration(std::max(1.0, std::ceil(recovery->seconds))))
                                      : QObject::tr("It had not recovered %1 after the overload's end.")
                                            .arg(format_duration(std::floor(recovery->seconds))));
    }
    return (point.approximate ? QObject::tr("Breaks at about %1 VU/s (%2–%3)")
                              : QObject::tr("Breaks at %1 VU/s (%2–%3)"))
        .arg(format_number(point.value), format_number(point.low), format_number(point.high));
}

QString word_size(const Run& run, const Verdict& verdict, QStringList& detail) {
    const QString rate = format_number(run.plan.profile.peak());
    if (const auto& size = verdict.breaking_size) {
        detail << QObject::tr("That is at %1 VU/s. Past that size it %2.")
                      .arg(rate, what_it_does(verdict.symptoms));
        if (size->high > 1.5 * size->low) {
            detail << QObject::tr("The body grew too fast to say more: grow it from 0 to %1 over a minute.")
                          .arg(format_bytes(size->high));
        }
        return (size->approximate ? QObject::tr("Breaks at a body of about %1 (%2 to %3)")
                                  : QObject::tr("Breaks at a body of %1 (%2 to %3)"))
            .arg(format_bytes(size->value), format_bytes(size->low), format_bytes(size->high));
    }
    detail << QObject::tr("That is at %1 VU/s.").arg(rate) << failures_sentence(run.totals.completed_here);
    if (run.info.state == RunState::Running) {
        return QObject::tr("Takes bodies of at least %1 so far")
            .arg(format_bytes(verdict.at_least_bytes.value_or(0)));
    }
    detail << QObject::tr("To find its limit, grow the body to %1 or more.")
                  .arg(format_bytes(2 * run.plan.body_bytes->peak()));
    return QObject::tr("Takes bodies of at least %1: breaking point not reached")
        .arg(format_bytes(verdict.at_least_bytes.value_or(0)));
}

QString users_text(double users) {
    return std::llround(users) == 1 ? QObject::tr("1 user")
                                    : QObject::tr("%1 users").arg(format_count(std::llround(users)));
}

QString word_users(const Run& run, const Verdict& verdict, QStringList& detail) {
    const Scalability& found = *verdict.scalability;
    if (const auto& knee = found.knee) {
        if (knee->falls) {
            detail << QObject::tr("With %1 it falls to %2 VU/s.")
                          .arg(users_text(found.points.back().users),
                               format_number(found.points.back().throughput));
        }
        detail << (verdict.symptoms.failure
                       ? QObject::tr("With more users it %1.")
                             .arg(what_it_does({verdict.symptoms.queues, false, verdict.symptoms.failure}))
                   : knee->falls ? QString()
                                 : QObject::tr("More users only wait longer."));
        return (knee->at_or_below ? QObject::tr("Peaks at %1 VU/s (%2–%3) with %4 or fewer")
                                  : QObject::tr("Peaks at %1 VU/s (%2–%3) with %4"))
            .arg(format_number(knee->peak.value), format_number(knee->peak.low),
                 format_number(knee->peak.high), users_text(knee->users));
    }
    const QString served = format_number(verdict.at_least.value_or(0));
    const double most_users = run.plan.profile.cut_at(run.info.duration_s).peak();
    detail << failures_sentence(run.totals.completed_here);
    if (run.info.state == RunState::Running) {
        detail << QObject::tr("That is with up to %1.").arg(users_text(most_users));
        return QObject::tr("Serves %1 VU/s so far").arg(served);
    }
    detail << QObject::tr(
                  "That is with up to %1. To find where throughput stops growing, ramp from 1 to %2 or more.")
                  .arg(users_text(most_users), users_text(2 * most_users));
    return QObject::tr("Serves %1 VU/s: no peak shown").arg(served);
}

QString word_not_reached(const Run& run, const Verdict& verdict, bool with_next_run, QStringList& detail) {
    const Outcomes& outcomes = run.totals.completed_here;
    const bool live = run.info.state == RunState::Running;
    if (verdict.trouble_rate) {
        detail << QObject::tr("From %1 VU/s it %2, but its throughput has shown no clear limit.")
                      .arg(format_number(*verdict.trouble_rate), what_it_does(verdict.symptoms));
    } else if (outcomes.failures.total_judged() > 0) {
        detail << failures_sentence(outcomes);
        if (2 * denied(outcomes.failures) > outcomes.failures.total_judged()) {
            detail << QObject::tr("That points to the login, not the load.");
        } else if (verdict.incidents_s.empty() && run.plan.events.empty() &&
                   outcomes.failures.total_judged() >= 10) {
            detail << QObject::tr("That did not grow with the load.");
        }
    } else if (verdict.incidents_s.empty()) {
        detail << (live ? QObject::tr("The server keeps up.") : QObject::tr("The server kept up."));
    }
    if (!live && with_next_run) {
        const double tried = run.plan.profile.cut_at(run.info.duration_s).peak();
        const bool was_too_brief =
            verdict.trouble_rate && verdict.at_least && tried > 1.5 * *verdict.at_least;
        detail << (was_too_brief
                       ? QObject::tr("To measure its limit, ramp more slowly: from 0 to %1 VU/s in %2.")
                             .arg(format_number(2 * *verdict.at_least),
                                  format_duration(std::max(60.0, std::ceil(2 * run.info.duration_s))))
                       : QObject::tr("To find its limit, ramp to %1 VU/s or more.")
                             .arg(format_number(std::max(2 * tried, run.plan.profile.peak()))));
    }
    const QString served = format_number(verdict.at_least.value_or(0));
    return live ? QObject::tr("Takes at least %1 VU/s so far").arg(served)
                : QObject::tr("Takes at least %1 VU/s: breaking point not reached").arg(served);
}

QString word_down(const Run& run, const Verdict& verdict, QStringList& detail) {
    detail << failures_sentence(run.totals.completed_here)
           << QObject::tr("Until then it served up to %1 VU/s, with no sign of a breaking point.")
                  .arg(format_number(verdict.at_least.value_or(0)));
    return QObject::tr("Nothing succeeded after %1").arg(format_duration(*verdict.down_from_s));
}

QString word_fails_from_start(const Run& run, const Verdict& verdict, QStringList& detail) {
    detail << failures_sentence(run.totals.completed_here) << likely_cure(run);
    if (verdict.at_least && run.plan.closed) {
        detail << QObject::tr("To tell overload from a fault, ramp from 1 user.");
    } else if (verdict.at_least && run.plan.body_bytes) {
        detail << QObject::tr("To tell what is too much, start from an empty body at a lower rate.");
    } else if (verdict.at_least) {
        detail << QObject::tr("It served %1 VU/s. To tell overload from a fault, ramp from 0 to %2 VU/s.")
                      .arg(format_number(*verdict.at_least), format_number(2 * *verdict.at_least));
    } else if (run.totals.completed_here.ok() > 0) {
        detail << QObject::tr("To tell overload from a fault, start from a light load.");
    }
    return QObject::tr("Fails from the start");
}

QString word_too_little(const Run& run, QStringList& detail) {
    detail << failures_sentence(run.totals.completed_here) << likely_cure(run);
    if (run.info.state == RunState::Running) {
        detail << QObject::tr("The verdict appears after the first answers.");
        return QObject::tr("Measuring…");
    }
    if (const Outcomes& outcomes = run.totals.completed_here;
        outcomes.ok() == 0 && outcomes.failures.total_judged() > 0) {
        return QObject::tr("No VU succeeded");
    }
    detail << QObject::tr(
        "A verdict needs at least 20 VUs, with answers, and one whole second. Run for longer.");
    return QObject::tr("Too little data for a verdict");
}

} // namespace

Wording word_verdict(const Run& run, const Verdict& verdict, bool with_next_run) {
    QString headline;
    QStringList detail;
    switch (verdict.kind) {
    case Verdict::Kind::Reached:
    case Verdict::Kind::NotReached:
        headline = verdict.kind == Verdict::Kind::NotReached && verdict.down_from_s
                       ? word_down(run, verdict, detail)
                   : run.plan.closed        ? word_users(run, verdict, detail)
                   : run.plan.body_bytes    ? word_size(run, verdict, detail)
                   : verdict.breaking_point ? word_reached(run, verdict, detail)
                                            : word_not_reached(run, verdict, with_next_run, detail);
        break;
    case Verdict::Kind::FailsFromStart:
        headline = word_fails_from_start(run, verdict, detail);
        break;
    case Verdict::Kind::TooLittleData:
        headline = word_too_little(run, detail);
        break;
    case Verdict::Kind::GeneratorLimited:
        headline = QObject::tr("No breaking point: the generator was the limit");
        if (verdict.at_least) {
            detail << QObject::tr("The server takes at least %1 VU/s.").arg(format_number(*verdict.at_least));
        }
        break;
    }
    if (run.plan.expected_rate && !run.plan.body_bytes &&
        (verdict.headroom || run.info.state != RunState::Running)) {
        detail << headroom_sentence(verdict, *run.plan.expected_rate);
    }
    detail << steady_failures_sentence(verdict) << incidents_sentence(verdict.incidents_s)
           << waves_sentence(run.plan);
    if (verdict.generator_limit) {
        detail << explain(*verdict.generator_limit);
    }
    detail.removeAll(QString());
    return {headline, detail.join(' ')};
}

QString describe_usl(const Scalability& found) {
    const Usl& law = *found.usl;
    const QString coefficients =
        QObject::tr("contention α %1, coherency β %2")
            .arg(number_locale().toString(law.alpha, 'g', 3), number_locale().toString(law.beta, 'g', 3));
    if (!found.usl_fits) {
        return QObject::tr("USL fits this server poorly (%1): go by the measured points.").arg(coefficients);
    }
    const QString fit =
        QObject::tr("USL: one user gets %1 VU/s; %2.").arg(format_number(law.gamma), coefficients);
    const auto peak = law.peak_users();
    return peak && *peak <= 2 * found.points.back().users
               ? QObject::tr("%1 Its smooth curve peaks at %2.").arg(fit, users_text(*peak))
               : fit;
}

} // namespace kneepoint
