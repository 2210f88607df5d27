#include "core/engine/try_once.h"

#include "core/base/format.h"
#include "core/engine/failure_advice.h"
#include "core/engine/login.h"
#include "core/engine/run_vus.h"
#include "core/engine/transcript.h"
#include "core/plan/secrets.h"
#include "core/plan/tree.h"

namespace kneepoint {
namespace {

QString shown_request(MessageParts parts, const CompiledPlan& compiled) {
    std::erase_if(parts.headers, [](const Header& header) { return header.is("Cookie"); });
    if (parts.cookies && !parts.cookies->isEmpty()) {
        parts.headers.push_back({"Cookie", *parts.cookies});
    }
    QStringList secrets = compiled.secrets;
    for (const Header& header : parts.headers) {
        secrets << (header.value.startsWith("Basic ") ? header.value.mid(6) : QString());
    }
    return text_of(parts, secrets);
}

} // namespace

Result<std::vector<TriedRequest>> try_once(const Plan& plan, const std::vector<std::size_t>& scenarios,
                                           const QProcessEnvironment& environment, const StopFlag& stop) {
    const auto compiled = compile_plan(plan, environment, stop);
    if (!compiled) {
        return failure_of(compiled);
    }

    std::vector<TriedRequest> responses;
    Clock::time_point began = Clock::now();
    const auto note = [&](const Vu& vu, const ExchangeResult& ending, const CheckOutcome& outcome,
                          bool is_final) {
        const CompiledStep& step = compiled->steps[vu.step];
        TriedRequest response{step.node,     label_of(*find_node(plan, step.node)), {},
                              ending.status, to_ms(Clock::now() - began),           vu.response};
        response.request = vu.own ? shown_request(vu.own->parts, *compiled) : QString();
        response.extracted = is_final && !outcome.failure ? step.checks.extracted(vu.session) : NamedTexts();
        if (outcome.failure) {
            response.fault = why_failed(vu, ending, outcome, *compiled, plan);
        }
        response.secrets = compiled->secrets;
        responses.push_back(std::move(response));
        began = Clock::now();
    };
    bool going = log_in(*compiled, plan, stop, {1}, note).has_value();
    for (const std::size_t scenario : scenarios) {
        going = going && run_vus(*compiled, std::array{VuStart{.flow = scenario, .row = 0}}, stop, note);
    }
    if (responses.empty()) {
        return cannot_run(QObject::tr("No response arrived before the trial ended."));
    }
    return responses;
}

QString describe(const TriedRequest& response) {
    if (response.status == 0) {
        return response.fault;
    }
    return QObject::tr("%1 · %2 · %3 bytes")
        .arg(printable(response.content.status_line).trimmed(), format_latency(response.time_ms),
             format_count(response.content.body_size));
}

QString text_of(const std::vector<TriedRequest>& responses) {
    QStringList blocks;
    for (const TriedRequest& response : responses) {
        QString block = (responses.size() > 1 ? "── " + response.label.simplified() + " ──\n" : QString()) +
                        response.request + '\n' + describe(response) + '\n';
        for (const auto& [name, value] : response.extracted) {
            block += "→ ${" + name + "} = " + without(printable(value.left(300).toUtf8()), response.secrets) +
                     '\n';
        }
        if (response.status > 0) {
            const QString content = without(text_of(response.content), response.secrets).trimmed();
            constexpr qsizetype longest_of_several = 1500;
            const bool is_cut = &response != &responses.back() && content.size() > longest_of_several;
            block += (response.fault.isEmpty() ? QString() : "✗ " + response.fault + '\n') +
                     (is_cut ? content.left(longest_of_several) + "…" : content) + '\n';
        }
        blocks << block;
    }
    return blocks.join('\n');
}

} // namespace kneepoint
