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

QString shown_request(MessageParts parts, const QStringList& secrets) {
    std::erase_if(parts.headers, [](const Header& header) { return header.is("Cookie"); });
    if (parts.cookies && !parts.cookies->empty()) {
        parts.headers.push_back({"Cookie", QString::fromStdString(*parts.cookies)});
    }
    return text_of(parts, secrets);
}

class Transcriber final : public VuObserver {
public:
    Transcriber(const CompiledPlan& compiled, const Plan& plan)
        : compiled_(compiled), plan_(plan), secrets_(compiled.secrets) {}

    void exchanged(const Vu& vu, Stage stage) override {
        const CompiledStep& step = compiled_.steps[vu.step];
        for (const Header& header : vu.own() != nullptr ? vu.own()->parts.headers : std::vector<Header>()) {
            if (header.value.startsWith("Basic ") && !secrets_.contains(header.value.mid(6))) {
                secrets_ << header.value.mid(6);
            }
        }
        const Nanos took = stage == Stage::Redirected
                               ? Clock::now() - vu.written_at + vu.connecting + vu.securing
                               : vu.latency;
        TriedRequest response{.step = step.node,
                              .label = vu.is_fetching ? shareable(vu.own()->parts.url.whole().path())
                                                      : label_of(*find_node(plan_, step.node)),
                              .request =
                                  vu.own() != nullptr ? shown_request(vu.own()->parts, secrets_) : QString(),
                              .status = vu.ending.status,
                              .time_ms = to_ms(took),
                              .content = vu.response,
                              .cookies = vu.whole->session.cookies,
                              .is_embedded = vu.is_fetching,
                              .is_unanswered = vu.ending.failure.has_value(),
                              .is_superseded = stage != Stage::Final};
        if (vu.outcome.failure) {
            response.fault =
                (why_failed(vu, compiled_, plan_) + ' ' + without(vu.outcome.actual, secrets_)).trimmed();
        } else if (stage == Stage::Final) {
            response.extracted = step.checks.extracted(vu.whole->session);
        }
        // The scripts that check a response have run by now, but come after it in the plan.
        response.steps_before = std::exchange(lines_, std::exchange(lines_of_checks_, {}));
        add(std::move(response));
    }

    void passed(const Vu& vu, NodeId id, const CheckOutcome& what) override {
        const Node& node = *find_node(plan_, id);
        const Node* parent = parent_of(plan_, id);
        const QString detail = printable(without(what.whole(), secrets_).left(600).toUtf8()).simplified();
        if (what.failure) {
            add({.step = id,
                 .label = label_of(node),
                 .fault = detail,
                 .steps_before = std::exchange(lines_, {})});
        } else if (lines_.size() < max_entries) {
            (vu.is_recording ? lines_of_checks_ : lines_)
                .push_back({id, node.as<Branch>() != nullptr
                                    ? brief_label_of(*parent) + ": " + label_of(node, *parent).simplified()
                                    : brief_label_of(node) + (detail.isEmpty() ? detail : ": " + detail)});
        }
    }

    void ended(const Vu& /*vu*/) override {}

    std::vector<TriedRequest> finish() {
        if (has_seen_enough()) {
            lines_.push_back({.line = QObject::tr("A trial ends after %1 steps.").arg(max_entries)});
        }
        if (responses_.empty() && !lines_.empty()) {
            add({.label = QObject::tr("No request")});
        }
        if (!responses_.empty()) {
            responses_.back().steps_after = lines_;
        }
        return std::move(responses_);
    }

    bool has_seen_enough() const override {
        return std::ssize(responses_) >= max_entries || lines_.size() >= max_entries;
    }

private:
    static constexpr int max_entries = 2000;

    void add(TriedRequest response) {
        response.secrets = secrets_;
        responses_.push_back(std::move(response));
    }

    const CompiledPlan& compiled_;
    const Plan& plan_;
    /// The plan's, and the Basic logins as they were sent.
    QStringList secrets_;
    std::vector<TriedRequest> responses_;
    std::vector<PassedStep> lines_;
    std::vector<PassedStep> lines_of_checks_;
};

} // namespace

const TriedRequest* first_failure(const std::vector<TriedRequest>& responses) {
    const auto found = std::ranges::find_if(
        responses, [](const TriedRequest& each) { return !each.fault.isEmpty() && !each.is_superseded; });
    return found == responses.end() ? nullptr : &*found;
}

Result<std::vector<TriedRequest>> try_once(const Plan& plan, const std::vector<std::size_t>& scenarios,
                                           const QProcessEnvironment& environment, const StopFlag& stop) {
    const auto compiled = compile_plan(plan, environment, stop);
    if (!compiled) {
        return failure_of(compiled);
    }
    Transcriber transcriber(*compiled, plan);
    bool going = log_in(*compiled, plan, stop, {1}, &transcriber).has_value();
    for (const std::size_t scenario : scenarios) {
        going =
            going && run_vus(*compiled, std::array{VuStart{.flow = scenario, .row = 0}}, stop, transcriber);
    }
    std::vector<TriedRequest> responses = transcriber.finish();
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
        const auto listed = [](const std::vector<PassedStep>& steps) {
            QString lines;
            for (const PassedStep& step : steps) {
                lines += "· " + step.line + '\n';
            }
            return lines;
        };
        QString block = listed(response.steps_before) +
                        (responses.size() > 1 ? "── " + response.label.simplified() + " ──\n" : QString()) +
                        (response.request.isEmpty() ? QString() : response.request + '\n') +
                        (response.status == 0 && !response.fault.isEmpty() ? "✗ " : "") + describe(response) +
                        '\n';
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
        blocks << block + listed(response.steps_after);
    }
    return blocks.join('\n');
}

} // namespace kneepoint
