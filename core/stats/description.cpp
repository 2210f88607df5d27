#include "core/stats/description.h"

#include "core/stats/descriptive.h"

#include <QtGlobal>

#include <boost/math/distributions/normal.hpp>
#include <boost/random/taus88.hpp>

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

double sd_from(double sum, double squares, double count) {
    return std::sqrt(std::max(0.0, (squares - sum * sum / count) / (count - 1)));
}

Bootstrap bca(double estimate, const std::vector<double>& resampled, const std::vector<double>& left_one_out,
              double confidence) {
    const auto count = static_cast<double>(resampled.size());
    double below = 0;
    for (const double value : resampled) {
        below += value < estimate ? 1 : value == estimate ? 0.5 : 0;
    }
    const double centre = mean(left_one_out);
    double squares = 0;
    double cubes = 0;
    for (const double value : left_one_out) {
        squares += (centre - value) * (centre - value);
        cubes += (centre - value) * (centre - value) * (centre - value);
    }
    const double acceleration = squares > 0 ? cubes / (6 * std::pow(squares, 1.5)) : 0;
    const boost::math::normal normal;
    const double shift = boost::math::quantile(normal, std::clamp(below, 0.5, count - 0.5) / count);
    const auto bound = [&](double tail) {
        const double z = shift + boost::math::quantile(normal, tail);
        // Clamp the denominator: past its pole, the correction would jump to the other tail.
        return quantile(resampled,
                        boost::math::cdf(normal, shift + z / std::max(1e-9, 1 - acceleration * z)));
    };
    return {bound((1 - confidence) / 2), bound((1 + confidence) / 2), mean(resampled) - estimate};
}

void add_bootstrap(std::span<const double> values, double confidence, int resamples,
                   Description& description) {
    // Centre the values, so that sums of squares lose no precision.
    const Moments moments = moments_of(values);
    std::vector<double> centred(values.size());
    std::ranges::transform(values, centred.begin(), [&](double value) { return value - moments.mean; });
    const double all_sum = std::reduce(centred.begin(), centred.end());
    const double all_squares = std::inner_product(centred.begin(), centred.end(), centred.begin(), 0.0);

    boost::random::taus88 random(1);
    std::vector<double> means;
    std::vector<double> sds;
    for (int round = 0; round < resamples; ++round) {
        double sum = 0;
        double squares = 0;
        for (std::size_t draw = 0; draw < centred.size(); ++draw) {
            const double value = centred[(random() * centred.size()) >> 32];
            sum += value;
            squares += value * value;
        }
        means.push_back(moments.mean + sum / moments.count);
        sds.push_back(sd_from(sum, squares, moments.count));
    }
    std::vector<double> means_without;
    std::vector<double> sds_without;
    for (const double value : centred) {
        means_without.push_back((all_sum - value) / (moments.count - 1));
        sds_without.push_back(sd_from(all_sum - value, all_squares - value * value, moments.count - 1));
    }
    description.mean_bounds = bca(moments.mean, means, means_without, confidence);
    description.sd_bounds = bca(moments.sd, sds, sds_without, confidence);
}

} // namespace

Moments moments_of(std::span<const double> values) {
    return values.empty()
               ? Moments()
               : Moments{static_cast<double>(values.size()), mean(values), std::sqrt(variance(values))};
}

int affordable_resamples(std::size_t values_in_all) {
    constexpr std::size_t max_draws = 400'000'000;
    const auto resamples = static_cast<int>(
        std::min<std::size_t>(usual_resamples, max_draws / std::max<std::size_t>(1, values_in_all)));
    return resamples / 1000 * 1000;
}

Description describe_values(std::span<const double> values, double confidence, int resamples) {
    const std::vector<double> all(values.begin(), values.end());
    Description description{std::ranges::min(all), quantile(all, 0.25), median(all), quantile(all, 0.75),
                            std::ranges::max(all)};
    const double reach = 1.5 * (description.q3 - description.q1);
    for (const double value : all) {
        description.outliers_low += value < description.q1 - reach ? 1 : 0;
        description.outliers_high += value > description.q3 + reach ? 1 : 0;
    }
    if (resamples > 0 && all.size() >= min_for_bootstrap) {
        add_bootstrap(all, confidence, resamples, description);
    }
    return description;
}

std::optional<double> outlier_variance(const Moments& moments) {
    if (moments.mean <= 0) {
        return std::nullopt;
    }
    const double n = moments.count;
    const double whole = moments.sd * moments.sd;
    if (whole == 0) {
        return 0;
    }
    const double unit = moments.mean / n;
    const double noise = std::pow(std::min(unit / 8, moments.sd / std::sqrt(n)), 2);
    const auto explained_by = [&](double outliers) {
        return (n - outliers) / n * (whole - (n - outliers) * noise);
    };
    const auto max_outliers = [&](double least) {
        const double gap = std::pow(unit - least, 2);
        const double k = whole - n * noise + n * gap;
        return std::floor(2 * n * n * gap / (k + std::sqrt(k * k + 4 * noise * n * n * gap)));
    };
    return std::max(
        0.0,
        std::min(explained_by(1), explained_by(std::min(max_outliers(0), max_outliers(unit / 2)))) / whole);
}

const char* outlier_class(double outlier_variance) {
    return outlier_variance < 0.01  ? QT_TRANSLATE_NOOP("QObject", "unaffected")
           : outlier_variance < 0.1 ? QT_TRANSLATE_NOOP("QObject", "slight")
           : outlier_variance < 0.5 ? QT_TRANSLATE_NOOP("QObject", "moderate")
                                    : QT_TRANSLATE_NOOP("QObject", "severe");
}

} // namespace kneepoint
