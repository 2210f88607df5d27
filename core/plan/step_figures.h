#pragma once

#include <QString>

#include <array>
#include <optional>

namespace kneepoint {

// What a step measures besides its latency. Thresholds, reports, charts and agents go by these lists, and
// know no protocol. The numbers are part of the run file's format, so new ones go at the end.

/// A duration, with a distribution.
enum class StepFigure : std::uint8_t {
    FirstEvent,
    EventGap,
    FirstToken,
    FirstTokenFromSend,
    TimePerToken,
    LongestGap
};

inline constexpr std::array step_figures{StepFigure::FirstEvent,   StepFigure::EventGap,
                                         StepFigure::FirstToken,   StepFigure::FirstTokenFromSend,
                                         StepFigure::TimePerToken, StepFigure::LongestGap};

enum class StepCount : std::uint8_t {
    Events,
    OutputTokens,
    PromptTokens,
    CachedTokens,
    /// Streams for which the server gave no count, so that each chunk was taken for a token.
    Uncounted,
    /// Streams that came all at once, and so have no time per token.
    Buffered,
    /// Streams that were held against the plan's thresholds one by one, and those that met them all.
    Judged,
    Good,
    /// Of a WebSocket, whether a step awaited them or not.
    MessagesIn,
    MessagesOut,
    /// WebSockets that the server ended while they were held.
    Dropped,
    /// WebSockets whose handshake succeeded, and those that are no longer open for any reason.
    Opened,
    Ended,
    /// Streams for which the server counted more than two tokens to a chunk.
    Lumped
};

/// As in `first_token_ms`.
QString key_of(StepFigure figure);
/// As in `first_token_p95_ms`, for the statistic "p95".
QString key_of(StepFigure figure, const char* statistic);
/// Also without its `_ms`, and in any letter case.
std::optional<StepFigure> step_figure_named(const QString& key);
/// As in "first token".
QString label_of(StepFigure figure);

} // namespace kneepoint
