#pragma once

#include "core/base/result.h"

#include <QRegularExpression>
#include <QStringList>

#include <vector>

namespace kneepoint {

/// Arithmetic on metrics, written as in PromQL: `1 - rate(idle_seconds_total{cpu=~"0|1"}) / 2`.
struct MetricExpression {
    enum class Kind {
        Nothing,
        Number,
        // These combine the series that match.
        Sum,
        Max,
        Min,
        Count,
        // These have two operands. `Or` is the second where the first has no value.
        Add,
        Subtract,
        Multiply,
        Divide,
        Or
    };

    struct LabelTest {
        QString label;
        QRegularExpression pattern;
        bool is_negated = false;
    };

    Kind kind = Kind::Nothing;
    double number = 0;
    QString metric;
    std::vector<LabelTest> tests;
    /// Each series counts by its increase a second.
    bool is_rate = false;
    std::vector<MetricExpression> operands;
};

/// Empty text is `Nothing`.
Result<MetricExpression> parse_metric_expression(const QString& text);

/// The parts of the expression that name a metric, from left to right.
std::vector<const MetricExpression*> selectors_in(const MetricExpression& expression);

} // namespace kneepoint
