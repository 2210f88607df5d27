#include "core/report/answers.h"

#include "core/analysis/measured_passes.h"
#include "core/base/format.h"
#include "core/plan/plan_load.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/failure_wording.h"
#include "core/report/run_tables.h"
#include "core/report/scalability_wording.h"
#include "core/report/threshold_wording.h"

namespace kneepoint {
namespace {

QString per_second(double vus) {
    return QObject::tr("%1 VU/s").arg(format_number(vus));
}

bool is_going(const Report& report) {
    return report.run.info.state == RunState::Running;
}

/// A server that batches is slower near its limit, and so holds more users than light load would say.
QString restated_limit(double rate, const Report& report) {
    const VuSize light = light_vu_size(report.run, report.run.plan, report.light);
    const auto near = vu_size_near(rate, report.run, report.light);
    return restated(rate, {light.requests, std::max(light.length_s, near.value_or(light).length_s)}, !near);
}

Answer capacity_answer(const Report& report) {
    const Verdict& verdict = report.verdict;
    const bool are_users = is_closed(report.run.plan);
    Answer answer{are_users && !verdict.breaks_at_sockets ? QObject::tr("Peak throughput")
                                                          : QObject::tr("Breaking point")};
    if (verdict.provisional) {
        answer.question = QObject::tr("%1 so far, which may still change").arg(answer.question);
    }
    const auto interval = [](const Estimate& estimate, QString (*format)(double)) {
        return (estimate.approximate ? QObject::tr("roughly %1–%2") : "%1–%2")
            .arg(format(estimate.low), format(estimate.high));
    };
    if (const auto& size = verdict.breaking_size) {
        answer.value = format_bytes(size->value);
        answer.aside = interval(*size, format_bytes);
        answer.sentence =
            QObject::tr("The size of the body, at %1.").arg(per_second(report.run.profile.peak()));
    } else if (verdict.breaks_at_sockets) {
        answer.value = format_count(verdict.socket_limit->open);
        answer.sentence = QObject::tr("That many WebSockets open at once.");
    } else if (const auto& point = verdict.breaking_point) {
        answer.value = per_second(point->value);
        answer.aside = interval(*point, format_number);
        answer.sentence =
            are_users ? QObject::tr("Reached with %1.").arg(format_users(verdict.scalability->knee->users))
                      : QObject::tr("That is %1.").arg(restated_limit(point->value, report));
    } else if (verdict.kind == Verdict::Kind::NotReached && !verdict.down_from_s) {
        answer.value = is_going(report) ? QObject::tr("None yet") : QObject::tr("Not reached");
        answer.sentence =
            verdict.at_least_bytes
                ? QObject::tr("It served bodies of %1.").arg(format_bytes(*verdict.at_least_bytes))
                : QObject::tr("It served at least %1.").arg(per_second(verdict.at_least.value_or(0)));
        if (verdict.trouble_rate && !verdict.at_least_bytes) {
            answer.sentence +=
                ' ' + QObject::tr("Trouble starts at %1.").arg(per_second(*verdict.trouble_rate));
        }
    } else {
        answer.value = QObject::tr("Not known");
        answer.sentence = report.wording.headline;
    }
    return answer;
}

QString against_expected(double rate, const Plan& plan) {
    const QString name = plan.expected_name();
    return plan.expected_rate ? QObject::tr("%1 times %2.")
                                    .arg(format_multiple(rate / *plan.expected_rate),
                                         name.isEmpty() ? QObject::tr("your expected load") : name)
                              : QString();
}

Answer goals_answer(const Report& report) {
    const Plan& plan = report.run.plan;
    const auto is_short = [&](double rate) { return rate < plan.expected_rate.value_or(0); };
    if (report.thresholds.empty()) {
        const auto& rate = report.verdict.trouble_rate;
        return !rate || report.verdict.never_light || unit_of(plan) == Unit::Bytes
                   ? Answer{QObject::tr("Goals"),
                            QObject::tr("None set"),
                            {},
                            QObject::tr("The plan has no limit on latency or errors.")}
                   : Answer{QObject::tr("Trouble starts at"),
                            per_second(*rate),
                            {},
                            (against_expected(*rate, plan) + ' ' + QObject::tr("The plan sets no goals."))
                                .trimmed(),
                            is_short(*rate) ? Answer::Tone::Bad : Answer::Tone::Plain};
    }
    const std::optional<bool> passed = all_passed(report.thresholds);
    const auto worst = std::ranges::find(report.thresholds, passed, &ThresholdResult::passed);
    const Answer::Tone tone = passed == false                       ? Answer::Tone::Bad
                              : passed == true && !is_going(report) ? Answer::Tone::Good
                                                                    : Answer::Tone::Plain;
    if (const auto rate = report.within_thresholds ? report.within_thresholds->rate : std::nullopt) {
        const auto count = std::ranges::count(report.thresholds, passed, &ThresholdResult::passed);
        const QString outcome =
            passed == true
                ? QObject::tr("All were met.")
                : (passed == false ? QObject::tr("Missed over the whole run: %1.")
                                   : QObject::tr("Not judged: %1."))
                      .arg(count > 1 ? QObject::tr("%1 of %2 goals").arg(count).arg(report.thresholds.size())
                                     : label_of(worst->threshold));
        return {QObject::tr("Goals hold up to"),
                per_second(*rate),
                {},
                (chats_sentence(*report.within_thresholds, plan) + ' ' + against_expected(*rate, plan) + ' ' +
                 outcome)
                    .simplified(),
                is_short(*rate) && report.within_thresholds->fails_at ? Answer::Tone::Bad
                : tone == Answer::Tone::Good && !is_short(*rate)      ? tone
                                                                      : Answer::Tone::Plain};
    }
    const auto fails_at =
        report.within_thresholds && passed == false ? report.within_thresholds->fails_at : std::nullopt;
    return {QObject::tr("Goals"),
            passed == false    ? QObject::tr("Missed")
            : is_going(report) ? QObject::tr("Still open")
            : passed           ? QObject::tr("Met")
                               : QObject::tr("Not judged"),
            fails_at ? QObject::tr("already at %1").arg(per_second(*fails_at)) : QString(),
            passed == false || (!passed && !is_going(report)) ? describe(*worst)
            : is_going(report)                                ? QObject::tr("None is missed so far.")
                                                              : summarise(report.thresholds) + '.',
            tone};
}

QString saturated_step_sentence(const Report& report) {
    return step_count(report.run.plan) > 1 && report.verdict.steps.size() == 1
               ? QObject::tr("%1 saturates first.")
                     .arg(without_shared_origin(report.verdict.steps, report.run.plan).front().simplified())
               : QString();
}

Answer cause_answer(const Report& report) {
    const Verdict& verdict = report.verdict;
    const Outcomes& outcomes = report.run.totals.completed_here;
    Answer answer{QObject::tr("Cause")};
    if (verdict.kind == Verdict::Kind::GeneratorLimited) {
        answer.value = QObject::tr("The load generator");
        answer.sentence = QObject::tr("It fell behind before the server did.");
    } else if (const auto& cause = report.diagnosis.cause) {
        answer.value = title_of(report.diagnosis.resources[*cause]);
        answer.sentence =
            (saturated_step_sentence(report) + ' ' + cause_sentence(report.run, report)).trimmed();
    } else if (verdict.kind == Verdict::Kind::Reached ||
               (verdict.kind == Verdict::Kind::NotReached && verdict.trouble_rate)) {
        const bool has_steps = step_count(report.run.plan) > 1 && !verdict.steps.isEmpty();
        answer.value = has_steps && verdict.steps.size() == 1
                           ? without_shared_origin(verdict.steps, report.run.plan).front().simplified()
                       : has_steps ? QObject::tr("Shared by %1 requests").arg(verdict.steps.size())
                       : verdict.symptoms.is_rate_limit ? QObject::tr("A rate limit")
                       : verdict.symptoms.collapses     ? QObject::tr("It collapses")
                       : verdict.symptoms.queues        ? QObject::tr("Requests queue")
                                                        : QObject::tr("Requests fail");
        answer.aside = has_steps && verdict.steps.size() == 1 ? QObject::tr("saturates first") : QString();
        answer.sentence =
            verdict.kind == Verdict::Kind::Reached && !report.diagnosis.resources.empty()
                ? cause_sentence(report.run, report)
                : QObject::tr("Under more load the server %1.").arg(describe_symptoms(verdict.symptoms));
    } else if (outcomes.failures.total_judged() > 0) {
        answer.value = QObject::tr("Failures");
        answer.sentence = failures_sentence(outcomes);
        answer.tone = all_passed(report.thresholds) == true && !report.thresholds.empty()
                          ? Answer::Tone::Plain
                          : Answer::Tone::Bad;
    } else if (const auto& next = report.diagnosis.next; next && !is_going(report)) {
        answer.question = QObject::tr("Likely to fill first");
        answer.value = title_of(report.diagnosis.resources[*next]);
        answer.sentence = cause_sentence(report.run, report);
    } else {
        answer.value = "–";
        answer.sentence = QObject::tr("A cause shows once the server breaks.");
    }
    return answer;
}

} // namespace

QString restated(double vus_per_s, const VuSize& size, bool may_be_longer) {
    const QString requests = QObject::tr("%1 requests/s").arg(format_number(vus_per_s * size.requests));
    const double users = vus_per_s * size.length_s;
    return users < 1 ? requests
                     : (may_be_longer ? QObject::tr("%1, or at least %2 at once")
                                      : QObject::tr("%1, or about %2 at once"))
                           .arg(requests, format_users(std::floor(users)));
}

std::array<Answer, 3> answers_of(const Report& report) {
    return {capacity_answer(report), goals_answer(report), cause_answer(report)};
}

Answer overall_answer(const Report& report) {
    if (report.thresholds.empty()) {
        return {.value = report.wording.headline,
                .sentence = QObject::tr("The plan sets no goals, so this run neither passes nor fails.")};
    }
    const std::optional<bool> passed = all_passed(report.thresholds);
    QStringList sentences;
    for (const ThresholdResult& each : report.thresholds) {
        if (each.passed == passed && sentences.size() < 3) {
            sentences << describe(each);
        }
    }
    const auto count = std::ranges::count(report.thresholds, passed, &ThresholdResult::passed);
    return {.value = (!passed   ? QObject::tr("Not judged: %1 of %2 goals are open")
                      : *passed ? QObject::tr("Passed: %1 of %2 goals met")
                                : QObject::tr("Failed: %1 of %2 goals missed"))
                         .arg(count)
                         .arg(report.thresholds.size()),
            .sentence = sentences.join(' '),
            .tone = !passed   ? Answer::Tone::Plain
                    : *passed ? Answer::Tone::Good
                              : Answer::Tone::Bad};
}

} // namespace kneepoint
