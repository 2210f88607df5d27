#pragma once

#include "core/base/result.h"
#include "core/plan/step_figures.h"

#include <QStringList>

#include <optional>

namespace kneepoint {

/// As a threshold's step: the requests of all steps, taken together.
constexpr const char* every_request = "*";

struct Threshold {
    /// One of `threshold_names`.
    QString name;
    double limit = 0;
    /// A step's or a scenario's name, or `every_request`. Empty for all VUs.
    QString step;
    std::optional<double> from_s;
    std::optional<double> to_s;
    /// Ends the run as soon as the threshold fails.
    bool abort = false;
    /// The node that `step` names. `link_nodes` sets it, and keeps `step` in line when that node is renamed.
    NodeId node = NodeId::None;
    /// What a limit in milliseconds is about, in place of the latency.
    std::optional<StepFigure> figure;

    /// The threshold on capacity is a lower limit. All others are upper limits.
    bool is_on_capacity() const { return name == "min_capacity"; }
    bool is_on_latency() const { return name.endsWith("_ms"); }
    bool operator==(const Threshold&) const = default;
};

const QStringList& threshold_names();
Result<StepFigure> read_step_figure(const QString& key);
Result<> check_threshold(const Threshold& threshold);

/// Reads `p99_ms 200 of first_token from 10 to 60 abort step Log in`. All but the first two words may be left
/// out.
Result<Threshold> parse_threshold(const QString& line);
QString text_of(const Threshold& threshold);

} // namespace kneepoint
