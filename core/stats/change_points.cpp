#include "core/stats/change_points.h"

#include "core/stats/descriptive.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kneepoint {
namespace {

/// Every split is tried, so chance alone often reaches three standard errors at one of them.
constexpr double min_standard_errors = 4.5;

struct Split {
    std::size_t at = 0;
    double before = 0;
    double after = 0;
    /// By how much the sum of squares shrinks.
    double gain = 0;
};

Split best_split(std::span<const double> values, bool only_down) {
    const double total = std::reduce(values.begin(), values.end());
    const auto count = static_cast<double>(values.size());
    Split best;
    double sum = 0;
    for (std::size_t at = 1; at < values.size(); ++at) {
        sum += values[at - 1];
        const auto left = static_cast<double>(at);
        Split split{at, sum / left, (total - sum) / (count - left)};
        split.gain = std::pow(split.before - split.after, 2) * left * (count - left) / count;
        if (split.gain > best.gain && (!only_down || split.after < split.before)) {
            best = split;
        }
    }
    return best;
}

} // namespace

double noise_variance(std::span<const double> values) {
    if (values.size() < 3) {
        return 0;
    }
    std::vector<double> squares;
    for (std::size_t i = 1; i < values.size(); ++i) {
        squares.push_back(std::pow(values[i] - values[i - 1], 2) / 2);
    }
    std::ranges::sort(squares);
    squares.resize(squares.size() * 9 / 10);
    // The smaller nine tenths of squared normal values have this mean.
    constexpr double trimmed_mean = 0.623;
    return mean(squares) / trimmed_mean;
}

std::vector<std::size_t> change_points(std::span<const double> values, double variance, double min_change) {
    std::vector<std::size_t> points;
    for (std::vector<std::pair<std::size_t, std::size_t>> open{{0, values.size()}}; !open.empty();) {
        const auto [begin, end] = open.back();
        open.pop_back();
        const Split split = best_split(values.subspan(begin, end - begin), false);
        if (split.gain > min_standard_errors * min_standard_errors * variance &&
            std::abs(split.before - split.after) > min_change * std::max(split.before, split.after)) {
            points.push_back(begin + split.at);
            open.emplace_back(begin, points.back());
            open.emplace_back(points.back(), end);
        }
    }
    std::ranges::sort(points);
    return points;
}

double squares_about_step_down(std::span<const double> values) {
    return variance(values) * static_cast<double>(values.size() - 1) - best_split(values, true).gain;
}

double variance_inflation(std::span<const double> values) {
    const double centre = mean(values);
    double neighbours = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
        neighbours += (values[i] - centre) * (values[i - 1] - centre);
    }
    const auto n = static_cast<double>(values.size());
    // A short series shows less correlation than it has, by about 2/n. Near 1 the formula would explode.
    constexpr double max_correlation = 0.6;
    const double correlation =
        std::clamp(neighbours / ((n - 1) * variance(values) + 1e-12) + 2 / n, 0.0, max_correlation);
    return (1 + correlation) / (1 - correlation);
}

} // namespace kneepoint
