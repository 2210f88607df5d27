#include "core/stats/significance.h"

#include "core/stats/descriptive.h"
#include "core/stats/least_squares.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

/// `ratio_error` is the standard error of mean(B) - ratio * mean(A).
std::optional<TTest> t_test(const Moments& a, double difference, double error, double ratio_error, double df,
                            double confidence) {
    // An error this small is only floating-point rounding.
    if (!(error > 1e-15 * std::abs(a.mean)) || !std::isfinite(error) || !(df > 0)) {
        return std::nullopt;
    }
    const double factor = t_factor(confidence, df);
    TTest test{.difference = difference, .half_width = factor * error, .t = difference / error, .df = df};
    test.p = 2 * boost::math::cdf(boost::math::students_t(df), -std::abs(test.t));
    if (a.mean != 0) {
        test.percent = 100 * difference / std::abs(a.mean);
        test.percent_half_width = 100 * factor * ratio_error / std::abs(a.mean);
    }
    return test;
}

double ratio_of(const Moments& a, const Moments& b) {
    return a.mean == 0 ? 0 : b.mean / a.mean;
}

/// The share of all ways to choose `chosen` of the doubled ranks whose sum is at most `limit`.
double share_of_sums(const std::vector<std::size_t>& doubled_ranks, std::size_t chosen, std::size_t limit) {
    std::vector<std::vector<double>> ways(chosen + 1, std::vector<double>(limit + 1));
    ways[0][0] = 1;
    for (const std::size_t rank : doubled_ranks) {
        for (std::size_t count = chosen; count > 0; --count) {
            for (std::size_t sum = rank; sum <= limit; ++sum) {
                ways[count][sum] += ways[count - 1][sum - rank];
            }
        }
    }
    return std::reduce(ways[chosen].begin(), ways[chosen].end()) /
           boost::math::binomial_coefficient<double>(static_cast<unsigned>(doubled_ranks.size()),
                                                     static_cast<unsigned>(chosen));
}

} // namespace

std::optional<TTest> pooled_t(const Moments& a, const Moments& b, double confidence) {
    const double df = a.count + b.count - 2;
    const double sd = std::sqrt(((a.count - 1) * a.sd * a.sd + (b.count - 1) * b.sd * b.sd) / df);
    const double ratio = ratio_of(a, b);
    return t_test(a, b.mean - a.mean, sd * std::sqrt(1 / a.count + 1 / b.count),
                  sd * std::sqrt(ratio * ratio / a.count + 1 / b.count), df, confidence);
}

std::optional<TTest> welch_t(const Moments& a, const Moments& b, double confidence) {
    const double ua = a.sd * a.sd / a.count;
    const double ub = b.sd * b.sd / b.count;
    const double ratio = ratio_of(a, b);
    const double df =
        1 / (std::pow(ua / (ua + ub), 2) / (a.count - 1) + std::pow(ub / (ua + ub), 2) / (b.count - 1));
    return t_test(a, b.mean - a.mean, std::sqrt(ua + ub), std::sqrt(ratio * ratio * ua + ub), df, confidence);
}

std::optional<TTest> paired_t(std::span<const double> a, std::span<const double> b, double confidence) {
    const auto gaps_at = [&](double ratio) {
        std::vector<double> gaps(a.size());
        std::ranges::transform(a, b, gaps.begin(),
                               [&](double first, double second) { return second - ratio * first; });
        return moments_of(gaps);
    };
    const Moments baseline = moments_of(a);
    const Moments gaps = gaps_at(1);
    const double root = std::sqrt(gaps.count);
    return t_test(baseline, gaps.mean, gaps.sd / root, gaps_at(ratio_of(baseline, moments_of(b))).sd / root,
                  gaps.count - 1, confidence);
}

RankTest mann_whitney(std::span<const double> a, std::span<const double> b) {
    std::vector<std::pair<double, bool>> all;
    all.reserve(a.size() + b.size());
    for (const bool is_b : {false, true}) {
        for (const double value : is_b ? b : a) {
            all.emplace_back(value, is_b);
        }
    }
    std::ranges::sort(all);
    // Ranks are doubled, so that the average ranks of ties are whole numbers too.
    std::vector<std::size_t> ranks;
    std::size_t sum_of_b = 0;
    double tie_terms = 0;
    for (std::size_t first = 0, last = 0; first < all.size(); first = last) {
        while (last < all.size() && all[last].first == all[first].first) {
            ++last;
        }
        for (std::size_t i = first; i < last; ++i) {
            ranks.push_back(first + last + 1);
            sum_of_b += all[i].second ? ranks.back() : 0;
        }
        tie_terms += std::pow(last - first, 3) - static_cast<double>(last - first);
    }
    const auto na = static_cast<double>(a.size());
    const auto nb = static_cast<double>(b.size());
    RankTest test{.u = static_cast<double>(sum_of_b) / 2 - nb * (nb + 1) / 2,
                  .exact = std::max(na, nb) <= (tie_terms > 0 ? 25 : 50)};
    if (test.exact) {
        const bool b_is_lower = test.u <= na * nb / 2;
        const std::size_t lower_sum = b_is_lower ? sum_of_b : all.size() * (all.size() + 1) - sum_of_b;
        test.p = std::min(1.0, 2 * share_of_sums(ranks, (b_is_lower ? b : a).size(), lower_sum));
    } else if (const double spread = na * nb / 12 * (na + nb + 1 - tie_terms / ((na + nb) * (na + nb - 1)));
               spread > 0) {
        test.p = std::min(1.0, std::erfc((std::abs(test.u - na * nb / 2) - 0.5) / std::sqrt(2 * spread)));
    }
    return test;
}

double equal_spread_p(std::span<const double> a, std::span<const double> b) {
    const auto distances = [](std::span<const double> values) {
        std::vector<double> each(values.begin(), values.end());
        const double middle = median(each);
        std::ranges::transform(each, each.begin(), [&](double value) { return std::abs(value - middle); });
        return moments_of(each);
    };
    return pooled_t(distances(a), distances(b), 0.95).value_or(TTest()).p;
}

std::vector<double> holm(const std::vector<double>& p_values) {
    std::vector<std::size_t> order(p_values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
    std::vector<double> adjusted(p_values.size());
    double highest = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
        highest = std::max(highest,
                           std::min(1.0, static_cast<double>(order.size() - place) * p_values[order[place]]));
        adjusted[order[place]] = highest;
    }
    return adjusted;
}

bool is_far_from_normal(std::span<const double> values) {
    const Moments moments = moments_of(values);
    if (moments.count < 8 || moments.sd == 0) {
        return false;
    }
    double skew = 0;
    double kurtosis = -3;
    for (const double value : values) {
        const double z = (value - moments.mean) / moments.sd;
        skew += z * z * z / moments.count;
        kurtosis += z * z * z * z / moments.count;
    }
    // Skew or kurtosis must be both large and beyond what chance gives normal data of this size.
    return std::abs(skew) > std::max(1.0, 2.2 * std::sqrt(6 / moments.count)) ||
           kurtosis > std::max(4.0, 4 * std::sqrt(24 / moments.count));
}

std::optional<double> trend_in(const std::vector<double>& values) {
    if (values.size() < 5) {
        return std::nullopt;
    }
    std::vector<double> places(values.size());
    std::iota(places.begin(), places.end(), 0);
    const Line line = fit_line(places, values);
    const double change = line.slope * places.back() / line.mean_y;
    const bool beyond_chance = std::abs(line.slope) > t_factor(0.99, line.count - 2) * line.slope_error();
    return beyond_chance && std::abs(change) > 0.02 ? std::optional(change) : std::nullopt;
}

} // namespace kneepoint
