#include "core/compare/dataset.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>
#include <map>

namespace kneepoint {
namespace {

/// The factor that converts the unit to seconds, or a rate to per second.
std::optional<double> scale_of(const QString& unit) {
    static const std::map<QString, double> seconds{{"ns", 1e-9}, {"us", 1e-6},  {"µs", 1e-6}, {"μs", 1e-6},
                                                   {"ms", 1e-3}, {"s", 1},      {"sec", 1},   {"min", 60},
                                                   {"hr", 3600}, {"day", 86400}};
    const auto found =
        seconds.find(unit.toLower().section('/', is_rate(unit) ? 1 : 0, is_rate(unit) ? 1 : 0));
    return found == seconds.end() ? std::nullopt
                                  : std::optional(is_rate(unit) ? 1 / found->second : found->second);
}

/// "MB" for "MB/s", and empty for "req/s". Sizes are never converted, since "mb" may be bits or bytes, and in
/// powers of 1000 or 1024.
QString size_in(const QString& unit) {
    static const QRegularExpression size("^[kmg]?i?(b|bits?|bytes?)(?=/)",
                                         QRegularExpression::CaseInsensitiveOption);
    return size.match(unit).captured();
}

} // namespace

Dataset dataset_of(const QString& name, std::vector<double> values, const QString& unit) {
    Dataset dataset{.name = name, .unit = unit, .values = std::move(values), .place = name};
    dataset.moments = moments_of(known_values(dataset));
    return dataset;
}

std::vector<double> known_values(const Dataset& dataset) {
    std::vector<double> known = dataset.values;
    std::erase_if(known, [](double value) { return std::isnan(value); });
    return known;
}

bool is_rate(const QString& unit) {
    static const QRegularExpression per_time("/(ns|us|ms|s|sec|min|hr|day)$|^[rqt]ps$",
                                             QRegularExpression::CaseInsensitiveOption);
    return per_time.match(unit).hasMatch();
}

Result<> convert(Dataset& dataset, const Dataset& like) {
    if (dataset.unit.isEmpty() || like.unit.isEmpty() || dataset.unit == like.unit) {
        return {};
    }
    const auto from = scale_of(dataset.unit);
    const auto to = scale_of(like.unit);
    if (!from || !to || is_rate(dataset.unit) != is_rate(like.unit) ||
        size_in(dataset.unit) != size_in(like.unit)) {
        return bad_input(QObject::tr("%1 is in %2, but %3 is in %4. Give both in one unit.")
                             .arg(dataset.place, dataset.unit, like.place, like.unit));
    }
    const double factor = *from / *to;
    for (std::vector<double>* values : {&dataset.values, &dataset.fork_means}) {
        std::ranges::transform(*values, values->begin(), [&](double value) { return value * factor; });
    }
    dataset.moments.mean *= factor;
    dataset.moments.sd *= factor;
    dataset.mean_rounding *= factor;
    dataset.sd_rounding *= factor;
    dataset.unit = like.unit;
    return {};
}

} // namespace kneepoint
