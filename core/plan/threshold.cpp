#include "core/plan/threshold.h"

#include "core/base/format.h"
#include "core/base/quantities.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kneepoint {

const QStringList& threshold_names() {
    static const QStringList names{"min_ms", "mean_ms", "p50_ms", "p90_ms",     "p95_ms",
                                   "p99_ms", "p999_ms", "max_ms", "error_rate", "min_capacity"};
    return names;
}

Result<StepFigure> read_step_figure(const QString& key) {
    if (const auto figure = step_figure_named(key)) {
        return *figure;
    }
    QStringList keys;
    std::ranges::transform(step_figures, std::back_inserter(keys),
                           [](StepFigure each) { return key_of(each); });
    return bad_input(
        QObject::tr("There is no figure \"%1\". Use one of %2.").arg(key.left(40), keys.join(", ")),
        "thresholds");
}

Result<> check_threshold(const Threshold& threshold) {
    const auto refuse = [&](const QString& reason) {
        return bad_input(threshold.name.left(40) + ": " + reason, "thresholds");
    };
    if (!threshold_names().contains(threshold.name)) {
        return refuse(
            QObject::tr("there is no such threshold. Use one of %1.").arg(threshold_names().join(", ")));
    }
    if (!(threshold.limit >= 0 && threshold.limit < 1e12) ||
        (threshold.name == "error_rate" && threshold.limit >= 1)) {
        return refuse(threshold.name == "error_rate"
                          ? QObject::tr("this is a fraction below 1. For one in a hundred, write 0.01.")
                          : QObject::tr("the limit must be a number from 0 up."));
    }
    if (!(threshold.from_s.value_or(0) >= 0 && threshold.from_s.value_or(0) < threshold.to_s.value_or(1e9) &&
          threshold.to_s.value_or(0) <= 1e9)) {
        return refuse(QObject::tr("its time range must start at 0 or later, and before its end."));
    }
    if (std::fmod(threshold.from_s.value_or(0), 0.25) != 0 ||
        std::fmod(threshold.to_s.value_or(0), 0.25) != 0) {
        return refuse(
            QObject::tr("outcomes are kept by quarters of a second. Round its time range to those."));
    }
    if (threshold.figure && !threshold.is_on_latency()) {
        return refuse(QObject::tr("only a limit in milliseconds can be about a stream's figure."));
    }
    if (threshold.is_on_capacity() && (!threshold.step.isEmpty() || threshold.from_s || threshold.to_s)) {
        return refuse(
            QObject::tr("the capacity is of the whole run, so it takes no step and no time range."));
    }
    return {};
}

Result<Threshold> parse_threshold(const QString& line) {
    static const QRegularExpression form(
        R"(^(\w+)(?:\s*[:=]\s*|\s*([<>])=?\s*|\s+)([\d.]+)\s*(%|ms\b)?(?:\s+of\s+(\w+))?(?:\s+from\s+(\S+))?(?:\s+to\s+(\S+))?(\s+abort)?(?:\s+step\s+(.+))?$)",
        QRegularExpression::CaseInsensitiveOption);
    const auto parts = form.match(line.trimmed());
    bool is_number = false;
    const Threshold threshold{
        parts.captured(1).toLower(),
        // Dividing would turn 0.07% into 0.0007000000000000001.
        (parts.captured(3) + (parts.captured(4) == "%" ? "e-2" : "")).toDouble(&is_number), parts.captured(9),
        parts.hasCaptured(6) ? parse_duration(parts.captured(6)).value_or(-1) : std::optional<double>(),
        parts.hasCaptured(7) ? parse_duration(parts.captured(7)).value_or(-1) : std::optional<double>(),
        parts.hasCaptured(8), NodeId::None, step_figure_named(parts.captured(5))};
    if (!is_number || parts.captured(2) == (threshold.is_on_capacity() ? "<" : ">")) {
        return bad_input(
            QObject::tr(
                "\"%1\" is not a threshold. Write it as in: p99_ms < 200 from 10 to 60 abort step Log in")
                .arg(line.trimmed().left(60)),
            "thresholds");
    }
    if (parts.hasCaptured(5) && !threshold.figure) {
        return failure_of(read_step_figure(parts.captured(5)));
    }
    const QString own_unit = threshold.name == "error_rate" ? "%"
                             : threshold.is_on_capacity()   ? "VU/s"
                                                            : "ms";
    return check_threshold(threshold).and_then([&]() -> Result<Threshold> {
        if (parts.hasCaptured(4) && parts.captured(4).toLower() != own_unit) {
            return bad_input(
                QObject::tr("%1 is in %2, not in %3.").arg(threshold.name, own_unit, parts.captured(4)),
                "thresholds");
        }
        return threshold;
    });
}

QString text_of(const Threshold& threshold) {
    return threshold.name + (threshold.is_on_capacity() ? " >= " : " <= ") +
           plain_number(threshold.limit, 9) + (threshold.figure ? " of " + key_of(*threshold.figure) : "") +
           (threshold.from_s ? " from " + plain_number(*threshold.from_s) : "") +
           (threshold.to_s ? " to " + plain_number(*threshold.to_s) : "") +
           (threshold.abort ? " abort" : "") + (threshold.step.isEmpty() ? "" : " step " + threshold.step);
}

} // namespace kneepoint
