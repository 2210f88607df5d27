#include "core/import/jmx/jmx_schedule.h"

#include "core/import/import_limits.h"
#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

std::optional<double> seconds_in_unit(const QString& unit) {
    static const QHash<QString, double> units{{"ms", 0.001},  {"s", 1},      {"sec", 1},     {"second", 1},
                                              {"m", 60},      {"min", 60},   {"minute", 60}, {"h", 3600},
                                              {"hour", 3600}, {"d", 86'400}, {"day", 86'400}};
    const QString singular = units.contains(unit) || !unit.endsWith('s') ? unit : unit.chopped(1);
    return units.contains(singular) ? std::optional(units[singular]) : std::nullopt;
}

/// Reads "10/s" or "10 per min" as a rate a second, and "1 min 30 s" as seconds. Zero needs no unit.
std::optional<double> quantity_in(QString text, bool is_rate) {
    static const QRegularExpression part(R"(\G\s*(\d{1,12}(?:\.\d*)?|\.\d+)\s*(/|per\b)?\s*([a-z]*)\s*)");
    text = text.trimmed();
    double sum = 0;
    qsizetype end = 0;
    for (const auto& match : part.globalMatch(text)) {
        const double number = match.captured(1).toDouble();
        const auto unit_s = seconds_in_unit(match.captured(3));
        if (number > 0 && (!unit_s || match.hasCaptured(2) != is_rate)) {
            return std::nullopt;
        }
        sum += is_rate ? number / unit_s.value_or(1) : number * unit_s.value_or(1);
        end = match.capturedEnd();
    }
    return end > 0 && end == text.size() ? std::optional(sum) : std::nullopt;
}

} // namespace

Result<RateLoad> read_schedule(QString schedule) {
    static const QRegularExpression comment(R"(/\*[\s\S]*?(?:\*/|\z)|//.*)");
    static const QRegularExpression call(
        R"(\G\s*(rate|random_arrivals?|even_arrivals?|pause)\s*\(([^()]*)\))");
    schedule = schedule.replace(comment, " ").trimmed().toLower();
    RateLoad load;
    std::vector<Point> points{{0, 0}};
    double rate = 0;
    // The arrivals since the last rate go evenly from that rate to the next.
    double open_s = 0;
    const auto close = [&](double next_rate) {
        const double from_s = points.back().time_s;
        if (open_s > 0) {
            points.insert(points.end(), {{from_s, rate}, {from_s + std::exchange(open_s, 0), next_rate}});
        }
        rate = next_rate;
    };
    qsizetype end = 0;
    for (const auto& match : call.globalMatch(schedule)) {
        const QString name = match.captured(1);
        const auto quantity = quantity_in(match.captured(2), name == "rate");
        if (!quantity || (name == "rate" && *quantity > limits::rate_per_s) ||
            std::ssize(points) > 2LL * import_limits::schedule_rows) {
            break;
        }
        end = match.capturedEnd();
        if (name == "rate") {
            close(*quantity);
        } else if (name == "pause") {
            close(rate);
            const double from_s = points.back().time_s;
            points.insert(points.end(), {{from_s, 0}, {from_s + *quantity, 0}});
        } else {
            open_s += *quantity;
            load.arrivals.spacing = name.startsWith("random") ? Spacing::Poisson : load.arrivals.spacing;
        }
    }
    if (end < schedule.size()) {
        return bad_input(
            QObject::tr("Its schedule cannot be read from \"%1\" on. Write at most %2 steps such as "
                        "rate(10/s) random_arrivals(1 min).")
                .arg(schedule.mid(end, 40).simplified(), QString::number(import_limits::schedule_rows)));
    }
    close(rate);
    load.profile = Profile(points);
    return load;
}

} // namespace kneepoint::jmx
