#include "core/report/stream_report.h"

#include "core/analysis/held_sockets.h"
#include "core/base/format.h"
#include "core/plan/parts.h"

#include <QObject>

namespace kneepoint {

TextTable figures_table(const Run& run) {
    TextTable table{{QObject::tr("Step"), QObject::tr("Figure"), QObject::tr("Count"), QObject::tr("Mean"),
                     "p50", "p95", "p99", QObject::tr("Max")},
                    {},
                    2};
    for (std::size_t step = 0; step < std::min(run.totals.traffic.size(), step_count(run.plan)); ++step) {
        for (const StepFigure figure : step_figures) {
            if (const auto times = figures_of(run.totals.traffic[step].of(figure).ok_latency)) {
                table.rows << QStringList{brief_label_of(node_of(run.plan, {false, step})).left(40),
                                          label_of(figure),
                                          format_count(run.totals.traffic[step].of(figure).ok()),
                                          format_latency(times->mean),
                                          format_latency(times->p50),
                                          format_latency(times->p95),
                                          format_latency(times->p99),
                                          format_latency(times->max)};
            }
        }
    }
    return table;
}

std::optional<double> tokens_per_s(const Traffic& traffic, const Run& run) {
    const Outcomes& chats = traffic.of(StepFigure::FirstToken);
    return chats.ok() + chats.failed() > 0 && run.info.length_s() > 0
               ? std::optional(static_cast<double>(traffic.of(StepCount::OutputTokens)) / run.info.length_s())
               : std::nullopt;
}

std::optional<double> goodput_of(const Traffic& traffic, const Run& run) {
    return traffic.of(StepCount::Judged) > 0 && run.info.length_s() > 0
               ? std::optional(static_cast<double>(traffic.of(StepCount::Good)) / run.info.length_s())
               : std::nullopt;
}

QStringList stream_sentences(const Run& run) {
    const Traffic all = whole_traffic(run);
    const auto count = [&](StepCount which) { return static_cast<double>(all.of(which)); };
    QStringList sentences;
    if (const bool has_tokens = count(StepCount::OutputTokens) > 0;
        count(StepCount::Events) > 0 && run.info.length_s() > 0) {
        const StepCount which = has_tokens ? StepCount::OutputTokens : StepCount::Events;
        sentences << (has_tokens ? QObject::tr("%1 output tokens, %2 a second.")
                                 : QObject::tr("%1 events, %2 a second."))
                         .arg(format_count(all.of(which)), format_number(count(which) / run.info.length_s()));
    }
    if (count(StepCount::MessagesIn) + count(StepCount::MessagesOut) > 0 && run.info.length_s() > 0) {
        sentences << QObject::tr("WebSockets sent %1 messages, %2 a second, and received %3, %4 a second.")
                         .arg(format_count(all.of(StepCount::MessagesOut)),
                              format_number(count(StepCount::MessagesOut) / run.info.length_s()),
                              format_count(all.of(StepCount::MessagesIn)),
                              format_number(count(StepCount::MessagesIn) / run.info.length_s()));
    }
    if (const std::vector<std::int64_t> open = open_sockets(run);
        !open.empty() && std::ranges::max(open) > 1) {
        sentences << QObject::tr("Up to %1 WebSockets were open at once.")
                         .arg(format_count(std::ranges::max(open)));
    }
    if (all.of(StepCount::Dropped) > 0) {
        sentences << QObject::tr("The server dropped %1 open WebSockets.")
                         .arg(format_count(all.of(StepCount::Dropped)));
    }
    if (const auto goodput = goodput_of(all, run)) {
        sentences << QObject::tr("Goodput is %1 a second: %2 of the streams met every limit.")
                         .arg(format_number(*goodput),
                              format_percent(count(StepCount::Good) / count(StepCount::Judged)));
    }
    return sentences + stream_warnings(all);
}

QStringList stream_warnings(const Traffic& all) {
    constexpr double usual_cached_share = 0.25;
    const auto count = [&](StepCount which) { return static_cast<double>(all.of(which)); };
    QStringList sentences;
    if (all.of(StepCount::Lumped) > 0) {
        sentences << QObject::tr(
                         "In %1 streams the server counted more than two tokens to a chunk. If it did not "
                         "stream them all, the time per token is too low, so go by the longest gap.")
                         .arg(format_count(all.of(StepCount::Lumped)));
    }
    if (all.of(StepCount::Uncounted) > 0) {
        sentences
            << QObject::tr(
                   R"(For %1 streams the server gave no count, so each chunk counts as a token. Send "stream_options": {"include_usage": true}.)")
                   .arg(format_count(all.of(StepCount::Uncounted)));
    }
    if (all.of(StepCount::Buffered) > 0) {
        sentences << QObject::tr("%1 streams came all at once, as through a proxy that buffers, and have no "
                                 "time per token.")
                         .arg(format_count(all.of(StepCount::Buffered)));
    }
    if (count(StepCount::CachedTokens) > usual_cached_share * count(StepCount::PromptTokens) &&
        all.of(StepCount::PromptTokens) > 0) {
        sentences << QObject::tr("%1 of the prompts' tokens came from the server's cache, which makes the "
                                 "first token early. "
                                 "Start each prompt with its own text, such as ${random:words:200}.")
                         .arg(
                             format_percent(count(StepCount::CachedTokens) / count(StepCount::PromptTokens)));
    }
    return sentences;
}

} // namespace kneepoint
