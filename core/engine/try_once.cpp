#include "core/engine/try_once.h"

#include "core/base/format.h"
#include "core/engine/login.h"
#include "core/engine/transcript.h"
#include "core/engine/walk.h"
#include "core/plan/scenarios.h"
#include "core/plan/secrets.h"

namespace kneepoint {
namespace {

QString shown_request(MessageParts parts, const Script& script) {
    if (!parts.cookies.isEmpty()) {
        parts.headers.push_back({"Cookie", parts.cookies});
    }
    QStringList secrets = script.secrets;
    for (const Header& header : parts.headers) {
        secrets << (header.value.startsWith("Basic ") ? header.value.mid(6) : QString());
    }
    return text_of(parts, secrets);
}

} // namespace

Result<std::vector<Answer>> try_once(const Plan& plan, const std::vector<std::size_t>& scenarios,
                                     const QProcessEnvironment& environment, const StopFlag& stop) {
    const auto script = prepare_script(plan, environment, stop);
    if (!script) {
        return failure_of(script);
    }
    const Plan shown = without_secrets(plan);
    std::vector<Answer> answers;
    Clock::time_point began = Clock::now();
    const auto note = [&](const Vu& vu, const Ending& ending, const Judgement& judgement, bool is_final) {
        const Step& step = script->steps[vu.step];
        Answer answer{vu.step,       label_of(request_at(shown, vu.step)), {},
                      ending.status, to_ms(Clock::now() - began),          vu.answer};
        answer.request = vu.own ? shown_request(vu.own->parts, *script) : QString();
        answer.extracted = is_final && !judgement.failure ? step.judge.extracted(vu.session) : NamedTexts();
        if (judgement.failure) {
            answer.fault = ending.failure               ? explain(ending, vu.own->parts.url, plan)
                           : judgement.reason.isEmpty() ? QObject::tr("The status is %1.").arg(ending.status)
                                                        : judgement.reason;
        }
        answers.push_back(std::move(answer));
        began = Clock::now();
    };
    bool going = log_in(*script, plan, stop, {1}, note).has_value();
    for (const std::size_t scenario : scenarios) {
        going = going && walk(*script, std::array{VuStart{.flow = scenario}}, stop, note);
    }
    if (answers.empty()) {
        return cannot_run(QObject::tr("Nothing was answered before the trial ended."));
    }
    return answers;
}

QString describe(const Answer& answer) {
    if (answer.status == 0) {
        return answer.fault;
    }
    return QObject::tr("%1 · %2 · %3 bytes")
        .arg(printable(answer.content.status_line).trimmed(), format_latency(answer.time_ms),
             format_count(answer.content.body_size));
}

QString text_of(const std::vector<Answer>& answers) {
    QStringList blocks;
    for (const Answer& answer : answers) {
        QString block = (answers.size() > 1 ? "── " + answer.label.simplified() + " ──\n" : QString()) +
                        answer.request + '\n' + describe(answer) + '\n';
        for (const auto& [name, value] : answer.extracted) {
            block += "→ ${" + name + "} = " + printable(value.left(300).toUtf8()) + '\n';
        }
        if (answer.status > 0) {
            const QString content = text_of(answer.content).trimmed();
            constexpr qsizetype longest_of_several = 1500;
            const bool is_cut = &answer != &answers.back() && content.size() > longest_of_several;
            block += (answer.fault.isEmpty() ? QString() : "✗ " + answer.fault + '\n') +
                     (is_cut ? content.left(longest_of_several) + "…" : content) + '\n';
        }
        blocks << block;
    }
    return blocks.join('\n');
}

} // namespace kneepoint
