#include "core/plan/step_figures.h"

#include <QObject>

namespace kneepoint {

QString key_of(StepFigure figure) {
    constexpr std::array keys{"first_event_ms",           "event_gap_ms",      "first_token_ms",
                              "first_token_from_send_ms", "time_per_token_ms", "longest_gap_ms"};
    return keys.at(static_cast<std::size_t>(figure));
}

QString key_of(StepFigure figure, const char* statistic) {
    return key_of(figure).chopped(2) + statistic + "_ms";
}

std::optional<StepFigure> step_figure_named(const QString& key) {
    const auto* found = std::ranges::find_if(step_figures, [&](StepFigure each) {
        return key_of(each) == key.toLower() || key_of(each) == key.toLower() + "_ms";
    });
    return found == step_figures.end() ? std::nullopt : std::optional(*found);
}

QString label_of(StepFigure figure) {
    return std::array{QObject::tr("first event"),    QObject::tr("gap between events"),
                      QObject::tr("first token"),    QObject::tr("first token from send"),
                      QObject::tr("time per token"), QObject::tr("longest gap")}
        .at(static_cast<std::size_t>(figure));
}

} // namespace kneepoint
