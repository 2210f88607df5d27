#include "core/analysis/light_load.h"

#include "core/analysis/flow.h"
#include "core/analysis/machine_noise.h"
#include "core/analysis/throttling.h"
#include "core/stats/descriptive.h"

#include <functional>

namespace kneepoint {
namespace {

using PartSeconds = std::span<const PartSecond>;

/// Sample sizes that give a median within a fifth, and a share of failures within a few points.
constexpr double latency_sample = 30;
constexpr double failure_sample = 200;
constexpr double min_sample = 3;
/// A real server's light latency wanders by this share, with its caches and its clock speed.
constexpr double latency_drift = 0.2;

double ok_in(PartSeconds seconds) {
    return std::transform_reduce(seconds.begin(), seconds.end(), 0.0, std::plus(),
                                 std::mem_fn(&PartSecond::ok));
}

/// The failures that may be independent of load, which throttling never is.
double faults_in(PartSeconds seconds) {
    return std::transform_reduce(
        seconds.begin(), seconds.end(), 0.0, std::plus(),
        [](const PartSecond& each) { return each.failed - count_throttled(each.failures); });
}

double judged_in(PartSeconds seconds) {
    return ok_in(seconds) + faults_in(seconds);
}

/// Cuts the seconds into samples of the wanted size. A short run gets smaller ones, so that it has several.
std::vector<PartSeconds> latency_samples(PartSeconds seconds, double (*size_of)(PartSeconds), double wanted) {
    constexpr double min_samples = 10;
    wanted = std::clamp(size_of(seconds) / min_samples, min_sample, wanted);
    std::vector<PartSeconds> samples;
    double size = 0;
    for (std::size_t begin = 0, end = 1; end <= seconds.size(); ++end) {
        size += size_of(seconds.subspan(end - 1, 1));
        if (size >= wanted || (end == seconds.size() && samples.empty() && size > 0)) {
            samples.push_back(seconds.subspan(begin, end - begin));
            begin = end;
            size = 0;
        }
    }
    return samples;
}

/// The seconds of the sample that is most surely quick, and of all that agree with it.
std::vector<PartSecond> quick_seconds(PartSeconds seconds) {
    std::vector<PartSeconds> samples = latency_samples(seconds, ok_in, latency_sample);
    if (samples.empty()) {
        return {seconds.begin(), seconds.end()};
    }
    const auto upper_bound = [](PartSeconds sample) {
        const LatencyFigures own = pooled_latency(sample);
        return own.p50 + median_doubt_ms(own, ok_in(sample));
    };
    PartSeconds best = std::ranges::min(samples, {}, upper_bound);
    // An overload from the start leaves only the first few requests unqueued. They are too few to show their
    // own spread, so they must be quicker than even random work could make them look.
    const PartSeconds first = latency_samples(samples.front(), ok_in, min_sample).front();
    if (const LatencyFigures own = pooled_latency(first);
        own.mean * (1 + 2 * beyond_chance / std::sqrt(ok_in(first))) < pooled_latency(best).mean &&
        best.data() == first.data()) {
        return {first.begin(), first.end()};
    }
    // A queue that only some requests join leaves the median alone. Even a heavy tail seldom triples a mean.
    constexpr double max_mean_ratio = 3;
    std::vector<double> means;
    std::ranges::transform(samples, std::back_inserter(means),
                           [](PartSeconds each) { return pooled_latency(each).mean; });
    const double max_mean = std::max(pooled_latency(best).mean, max_mean_ratio * quantile(means, 0.25));
    std::erase_if(samples, [&](PartSeconds each) { return pooled_latency(each).mean > max_mean; });
    std::vector<PartSecond> agreeing(best.begin(), best.end());
    // That sample was chosen for its luck, so a second round starts from a fairer figure.
    for (int round = 0; round < 2; ++round) {
        const LatencyFigures light = pooled_latency(std::exchange(agreeing, {}));
        for (const PartSeconds sample : samples) {
            if (pooled_latency(sample).p50 <=
                (1 + latency_drift) * light.p50 + median_doubt_ms(light, ok_in(sample))) {
                agreeing.insert(agreeing.end(), sample.begin(), sample.end());
            }
        }
    }
    return agreeing;
}

/// The share of failures in the third of the samples that fail least, and in all that agree with them.
double light_failure_share(PartSeconds seconds) {
    std::vector<std::pair<double, double>> samples;
    for (const PartSeconds sample : latency_samples(seconds, judged_in, failure_sample)) {
        samples.emplace_back(faults_in(sample) / judged_in(sample), judged_in(sample));
    }
    std::ranges::sort(samples);
    double faults = 0;
    double judged = 0;
    double bound = INFINITY;
    for (std::size_t taken = 0; const auto& [share, count] : samples) {
        if (share * count > bound * count + beyond_chance * std::sqrt(bound * count)) {
            break;
        }
        faults += share * count;
        judged += count;
        // The cleanest samples are the luckiest, so what they allow is the top of their interval.
        bound = 3 * taken++ < samples.size() ? (faults + 2 * std::sqrt(faults + 0.25)) / judged : bound;
    }
    return judged > 0 ? faults / judged : 0;
}

} // namespace

LatencyFigures pooled_latency(PartSeconds seconds) {
    const double count = ok_in(seconds);
    LatencyFigures pooled;
    std::vector<double> medians;
    for (const PartSecond& second : seconds) {
        if (const double weight = second.ok / count; second.ok > 0) {
            pooled.mean += weight * second.mean_ms;
            pooled.p50 += weight * second.p50_ms;
            pooled.p90 += weight * second.p90_ms;
            pooled.p99 += weight * second.p99_ms;
            medians.push_back(second.p50_ms);
        }
    }
    // With a request or two in each second, the spread lies between the seconds.
    pooled.p90 = std::max(pooled.p90, medians.size() > 1 ? quantile(medians, 0.9) : 0);
    pooled.max = pooled.p999 = pooled.p99 = std::max(pooled.p99, pooled.p90);
    pooled.p95 = std::midpoint(pooled.p90, pooled.p99);
    return pooled;
}

double median_doubt_ms(const LatencyFigures& latency_ms, double count) {
    // An exponential's p90 lies ln 5 means above its median, whose standard error is a mean over √count.
    return beyond_chance * std::max(0.0, latency_ms.p90 - latency_ms.p50) / std::log(5) / std::sqrt(count);
}

LightLoad light_load_of(PartSeconds seconds) {
    const std::vector<PartSecond> quick = quick_seconds(seconds);
    const LatencyFigures latency = pooled_latency(quick);
    // A very quick server is quickest while it is busy, since its processor then never sleeps. So its quick
    // seconds may all be overloaded ones, and those within a machine's noise of them count too.
    std::vector<PartSecond> unqueued;
    std::ranges::copy_if(seconds, std::back_inserter(unqueued), [&](const PartSecond& each) {
        return each.p50_ms <= latency.p50 + 1000 * machine_noise_s;
    });
    return {latency, light_failure_share(ok_in(unqueued) > ok_in(quick) ? unqueued : quick)};
}

} // namespace kneepoint
