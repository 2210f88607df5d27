#include "core/report/wording.h"

#include "core/base/format.h"
#include "core/plan/patience.h"
#include "core/plan/plan_load.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/failure_wording.h"
#include "core/report/generator_wording.h"
#include "core/report/incident_wording.h"
#include "core/report/scalability_wording.h"

#include <QObject>
#include <QStringList>

namespace kneepoint {
namespace {

QString headroom_sentence(const Verdict& verdict, double expected_rate, const QString& name) {
    const QString expected = format_number(expected_rate);
    const auto percent = [](double fraction) {
        return format_count(std::llround(std::abs(fraction) * 100)) + '%';
    };
    if (verdict.headroom && !name.isEmpty()) {
        return (*verdict.headroom >= 0 ? QObject::tr("You can take %1 times %2, which was %3 VU/s.")
                                       : QObject::tr("You can take only %1 times %2, which was %3 VU/s."))
            .arg(format_multiple(*verdict.headroom + 1), name, expected);
    }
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
    if (proven >= expected_rate && !name.isEmpty()) {
        return QObject::tr("You can take at least %1 times %2, which was %3 VU/s.")
            .arg(format_multiple(proven / expected_rate), name, expected);
    }
    return proven >= expected_rate
               ? QObject::tr("Your expected %1 VU/s leaves at least %2 headroom.")
                     .arg(expected, percent(proven / expected_rate - 1))
               : QObject::tr("Your expected %1 VU/s is above what it was seen to serve.").arg(expected);
}

QString steady_failures_sentence(const Verdict& verdict) {
    return verdict.breaking_point && !verdict.never_light && verdict.failure_share >= 0.02
               ? QObject::tr(
                     "Even at the lightest load %1 failed. Only ok VUs count, so it may take more once "
                     "that is mended.")
                     .arg(format_percent(verdict.failure_share))
               : QString();
}

QString partial_sentence(const Verdict& verdict) {
    return verdict.symptoms.is_partial
               ? QObject::tr("Only some requests suffer, as a cache's misses or one shard's would, so "
                             "throughput still rises with the load.")
               : QString();
}

QString steps_sentence(const Run& run, const Verdict& verdict) {
    if (step_count(run.plan) < 2 || verdict.steps.isEmpty()) {
        return {};
    }
    if (verdict.steps.size() == 1) {
        return QObject::tr("\"%1\" saturates first.").arg(verdict.steps.front().simplified());
    }
    if (verdict.steps.size() == std::ssize(load_requests(run.plan))) {
        return QObject::tr("All steps saturate together, so they share a resource.");
    }
    return QObject::tr("%1 of its %2 steps saturate together, so they share a resource.")
        .arg(verdict.steps.size())
        .arg(step_count(run.plan));
}

/// A server that slows as its queue grows shows its best only while the load rises through it.
QString jump_sentence(const Run& run, const Verdict& verdict) {
    const double rate = verdict.breaking_point->value;
    const auto far_above_s = run.profile.cut_at(run.info.duration_s).first_time_at_least(1.5 * rate);
    return verdict.symptoms.queues && !verdict.never_light && !run.info.imported && far_above_s &&
                   *far_above_s < *verdict.time_s + 1
               ? QObject::tr("The load jumped past that rate, and on a ramp it may take more.")
               : QString();
}

/// Headroom is no safety where each request that times out comes back as several.
QString retries_sentence(const Run& run, const Verdict& verdict) {
    const int retries = Client(run.plan).most_insistent().retry.times;
    const auto& failure = verdict.symptoms.failure;
    const bool may_time_out = !failure || failure == Cause::Timeout || is_proxy_timeout(*failure);
    return retries > 0 && verdict.symptoms.queues && may_time_out
               ? QObject::tr("With the plan's retries, a spike may keep it down until the load falls to "
                             "about %1 VU/s: the recovery experiment measures that.")
                     .arg(format_number(verdict.breaking_point->value / (retries + 1)))
               : QString();
}

QString word_reached(const Run& run, const Verdict& verdict, QStringList& detail) {
    const Estimate& point = *verdict.breaking_point;
    detail << steps_sentence(run, verdict)
           << QObject::tr("Past that it %1.").arg(describe_symptoms(verdict.symptoms))
           << partial_sentence(verdict);
    if (verdict.never_light) {
        detail << QObject::tr(
                      "It was overloaded throughout: to see where trouble starts, ramp from 0 to %1 VU/s.")
                      .arg(format_number(2 * point.value));
    } else if (*verdict.trouble_rate < 0.97 * point.value) {
        detail << QObject::tr("Trouble starts at %1 VU/s.").arg(format_number(*verdict.trouble_rate));
    }
    detail << jump_sentence(run, verdict) << retries_sentence(run, verdict);
    if (verdict.misfits && !verdict.provisional) {
        detail << QObject::tr("No model fits this run, so it predicts nothing.");
    }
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
    const QString rate = format_number(run.profile.peak());
    if (const auto& size = verdict.breaking_size) {
        detail << QObject::tr("That is at %1 VU/s. Past that size it %2.")
                      .arg(rate, describe_symptoms(verdict.symptoms));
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
        return QObject::tr("Served bodies of %1 so far")
            .arg(format_bytes(verdict.at_least_bytes.value_or(0)));
    }
    detail << QObject::tr("To find its limit, grow the body to %1 or more.")
                  .arg(format_bytes(2 * drawn_profile(run).peak()));
    return QObject::tr("Served bodies of %1: breaking point not reached")
        .arg(format_bytes(verdict.at_least_bytes.value_or(0)));
}

QString word_users(const Run& run, const Verdict& verdict, QStringList& detail) {
    const Scalability& found = *verdict.scalability;
    if (const auto& knee = found.knee) {
        const Estimate& peak = *verdict.breaking_point;
        Symptoms symptoms = verdict.symptoms;
        const bool falls = std::exchange(symptoms.slows, false) && !found.points.empty();
        detail << steps_sentence(run, verdict);
        if (falls) {
            detail << QObject::tr("With %1 it falls to %2 VU/s.")
                          .arg(format_users(found.points.back().users),
                               format_number(found.points.back().throughput));
        }
        detail << (verdict.symptoms.failure
                       ? QObject::tr("With more users it %1.").arg(describe_symptoms(symptoms))
                   : falls ? QString()
                           : QObject::tr("More users only wait longer."))
               << partial_sentence(verdict);
        return (knee->at_or_below ? QObject::tr("Peaks at %1 VU/s (%2–%3) with %4 or fewer")
                                  : QObject::tr("Peaks at %1 VU/s (%2–%3) with %4"))
            .arg(format_number(peak.value), format_number(peak.low), format_number(peak.high),
                 format_users(knee->users));
    }
    const QString served = format_number(verdict.at_least.value_or(0));
    const double max_users = std::max(1.0, run.profile.cut_at(run.info.duration_s).peak());
    const double planned_users = total_profile(run.plan).cut_at(run.info.duration_s).peak();
    detail << failures_sentence(run.totals.completed_here);
    if (run.info.state == RunState::Running) {
        detail << QObject::tr("That is with up to %1.").arg(format_users(max_users));
        return QObject::tr("Serves %1 VU/s").arg(served);
    }
    detail << (2 * max_users < planned_users
                   ? QObject::tr("The users left so soon that the busiest second had about %1 at once. To "
                                 "find where throughput stops growing, let them stay.")
                         .arg(format_users(max_users))
                   : QObject::tr("That is with up to %1. To find where throughput stops growing, ramp from 1 "
                                 "to %2 or more.")
                         .arg(format_users(max_users), format_users(2 * max_users)));
    return QObject::tr("Serves %1 VU/s: no peak shown").arg(served);
}

QString word_sockets(const Verdict& verdict, QStringList& detail) {
    detail << QObject::tr("Past that it %1.").arg(describe_symptoms(verdict.symptoms));
    return QObject::tr("Holds %1 WebSockets at once").arg(format_count(verdict.socket_limit->open));
}

QString sockets_sentence(const Verdict& verdict) {
    return verdict.socket_limit && !verdict.breaks_at_sockets
               ? QObject::tr("WebSockets began to fail with %1 open at once, which may be its limit.")
                     .arg(format_count(verdict.socket_limit->open))
               : QString();
}

QString next_run_sentence(const Run& run, const Verdict& verdict) {
    const double tried = run.profile.cut_at(run.info.duration_s).peak();
    if (verdict.trouble_rate && verdict.at_least && tried > 1.5 * *verdict.at_least) {
        return QObject::tr("To measure its limit, ramp more slowly: from 0 to %1 VU/s in %2.")
            .arg(format_number(2 * std::max(*verdict.at_least, *verdict.trouble_rate)),
                 format_duration(std::max(60.0, std::ceil(2 * run.info.duration_s))));
    }
    return QObject::tr("To find its limit, ramp to %1 VU/s or more.")
        .arg(format_number(std::max(2 * tried, run.profile.peak())));
}

QString word_not_reached(const Run& run, const Verdict& verdict, QStringList& detail) {
    const Outcomes& outcomes = run.totals.completed_here;
    const bool live = run.info.state == RunState::Running;
    const bool had_incidents = !incident_sentences(verdict).join("").isEmpty() || !run.plan.events.empty();
    if (verdict.trouble_rate) {
        detail << steps_sentence(run, verdict)
               << QObject::tr("From %1 VU/s it %2, but its throughput has shown no clear limit.")
                      .arg(format_number(*verdict.trouble_rate), describe_symptoms(verdict.symptoms));
    } else if (outcomes.failures.total_judged() > 0) {
        detail << failures_sentence(outcomes);
        constexpr int enough_to_tell = 10;
        if (!had_incidents && outcomes.failures.total_judged() >= enough_to_tell) {
            detail << QObject::tr("That did not grow with the load.");
        }
    } else if (run.totals.retried > 0) {
        detail << QObject::tr("No VU failed, but only because failed requests were sent again: %1 in all.")
                      .arg(format_count(run.totals.retried));
    } else if (verdict.stalls.empty() && !verdict.stumbled_at_s && !verdict.earlier) {
        detail << (live ? QObject::tr("The server keeps up.") : QObject::tr("The server kept up."));
    }
    const QString served = format_number(verdict.at_least.value_or(0));
    return live ? QObject::tr("Served %1 VU/s so far").arg(served)
                : QObject::tr("Served %1 VU/s: breaking point not reached").arg(served);
}

QString word_down(const Run& run, const Verdict& verdict, QStringList& detail) {
    detail << failures_sentence(run.totals.completed_here);
    if (verdict.symptoms.failure && is_auth_failure(*verdict.symptoms.failure)) {
        detail << QObject::tr("That points to the login or a ban, not to the server's capacity.");
    }
    if (verdict.symptoms.queues && verdict.trouble_rate) {
        detail << QObject::tr("From %1 VU/s it %2.")
                      .arg(format_number(*verdict.trouble_rate), describe_symptoms(verdict.symptoms));
    } else if (verdict.at_least) {
        detail << QObject::tr("Until then it served %1 VU/s, with no sign of a breaking point.")
                      .arg(format_number(*verdict.at_least));
    }
    return QObject::tr("Nothing succeeded after %1").arg(format_duration(*verdict.down_from_s));
}

QString word_fails_from_start(const Run& run, const Verdict& verdict, QStringList& detail) {
    detail << failures_sentence(run.totals.completed_here) << likely_cure(run);
    if (verdict.at_least && is_closed(run.plan)) {
        detail << QObject::tr("To tell overload from a fault, ramp from 1 user.");
    } else if (verdict.at_least && unit_of(run.plan) == Unit::Bytes) {
        detail << QObject::tr("To tell what is too much, start from an empty body at a lower rate.");
    } else if (verdict.at_least) {
        detail << QObject::tr("It served %1 VU/s. To tell overload from a fault, ramp from 0 to %2 VU/s.")
                      .arg(format_number(*verdict.at_least), format_number(2 * *verdict.at_least));
    } else if (run.totals.completed_here.ok() > 0) {
        detail << QObject::tr("To tell overload from a fault, start from a light load.");
    }
    return QObject::tr("Fails from the start");
}

QString word_too_little(const Run& run, const Verdict& verdict, QStringList& detail) {
    if (verdict.only_redirected) {
        detail << QObject::tr("Every response was a redirect, perhaps to a login page. Log in first, follow "
                              "redirects, or expect that status.");
        return QObject::tr("Nothing was tested");
    }
    detail << failures_sentence(run.totals.completed_here) << likely_cure(run);
    if (verdict.symptoms.is_rate_limit && !verdict.trouble_rate) {
        detail << QObject::tr(
            "Until then it served from an allowance, which says nothing of the rate that it "
            "can keep up. To measure that, hold this load until the quota has been renewed twice.");
        return QObject::tr("A quota ran out");
    }
    if (run.info.state == RunState::Running) {
        detail << QObject::tr("The verdict appears after the first responses.");
        return QObject::tr("Measuring…");
    }
    if (const Outcomes& outcomes = run.totals.completed_here;
        outcomes.ok() == 0 && outcomes.failures.total_judged() > 0) {
        return QObject::tr("No VU succeeded");
    }
    detail << (verdict.trouble_rate
                   ? QObject::tr("From %1 VU/s it %2, and it was not seen to keep up with any rate. Run for "
                                 "longer, on a ramp from 0.")
                         .arg(format_number(*verdict.trouble_rate), describe_symptoms(verdict.symptoms))
                   : QObject::tr("A verdict needs at least 20 VUs, and a load that lasts for one whole VU "
                                 "and a few response times. Run for longer."));
    return QObject::tr("Too little data for a verdict");
}

} // namespace

Wording word_verdict(const Run& run, const Verdict& verdict, const QString& cause, bool with_next_run) {
    QString headline;
    QStringList detail;
    switch (verdict.kind) {
    case Verdict::Kind::Reached:
    case Verdict::Kind::NotReached:
        headline = verdict.kind == Verdict::Kind::NotReached && verdict.down_from_s
                       ? word_down(run, verdict, detail)
                   : verdict.breaks_at_sockets        ? word_sockets(verdict, detail)
                   : is_closed(run.plan)              ? word_users(run, verdict, detail)
                   : unit_of(run.plan) == Unit::Bytes ? word_size(run, verdict, detail)
                   : verdict.breaking_point           ? word_reached(run, verdict, detail)
                                                      : word_not_reached(run, verdict, detail);
        break;
    case Verdict::Kind::FailsFromStart:
        headline = word_fails_from_start(run, verdict, detail);
        break;
    case Verdict::Kind::TooLittleData:
        headline = word_too_little(run, verdict, detail);
        break;
    case Verdict::Kind::GeneratorLimited:
        headline = QObject::tr("No breaking point: the generator was the limit");
        if (verdict.at_least) {
            detail << QObject::tr("The server served %1 VU/s, and may serve more.")
                          .arg(format_number(*verdict.at_least));
        }
        break;
    }
    if (verdict.kind == Verdict::Kind::Reached) {
        // After the step that saturates.
        detail.insert(1, cause);
    }
    if (run.plan.expected_rate && unit_of(run.plan) != Unit::Bytes &&
        (verdict.headroom || run.info.state != RunState::Running)) {
        detail << headroom_sentence(verdict, *run.plan.expected_rate, run.plan.expected_name());
    }
    if (verdict.provisional && verdict.kind != Verdict::Kind::TooLittleData) {
        headline = QObject::tr("Provisional: %1").arg(headline);
    }
    detail << sockets_sentence(verdict) << steady_failures_sentence(verdict) << incident_sentences(verdict);
    if (with_next_run && verdict.kind == Verdict::Kind::NotReached && !verdict.provisional &&
        !verdict.down_from_s && unit_of(run.plan) == Unit::Rate) {
        detail << next_run_sentence(run, verdict);
    }
    if (verdict.generator_limit) {
        detail << explain(*verdict.generator_limit);
    }
    detail.removeAll(QString());
    return {headline, detail.join(' ')};
}

Wording word_verdict(const Run& run, const Analysis& analysis) {
    return word_verdict(run, analysis.verdict, cause_sentence(run, analysis));
}

} // namespace kneepoint
