#include "core/analysis/verdict.h"

#include "core/analysis/body_size.h"
#include "core/analysis/episodes.h"
#include "core/analysis/plateau.h"
#include "core/stats/descriptive.h"

#include <algorithm>

namespace kneepoint {
namespace {

constexpr int least_vus = 20;

/// Drops the lightest bins while they serve clearly less than the rest: the shoulder of a soft knee.
std::vector<double> top_of_plateau(std::vector<Bin> plateau) {
    std::ranges::stable_sort(plateau, {}, &Bin::load);
    const std::vector<double> all = served_in(plateau);
    std::span<const double> kept = all;
    while (kept.size() >= 9 && kept.size() > all.size() / 3) {
        const std::size_t third = kept.size() / 3;
        const auto light = kept.first(third);
        const auto heavy = kept.subspan(third);
        const double error = std::sqrt(variance(kept) * 1.5 / static_cast<double>(third));
        if (mean(heavy) - mean(light) < 2.5 * error + 0.003 * mean(heavy)) {
            break;
        }
        kept = kept.subspan(third / 2 + 1);
    }
    return {kept.begin(), kept.end()};
}

/// With no plateau, the best that the server sustained before it gave way.
std::optional<Estimate> estimate_collapse(std::span<const Bin> bins, const Episode& episode) {
    double best = 0;
    for (std::size_t end = std::max<std::size_t>(1, episode.begin); end <= episode.end; ++end) {
        const auto window = bins.first(end).last(std::min<std::size_t>(end, 2));
        best =
            std::max(best, std::min(mean(served_in(window)), std::ranges::max(window, {}, &Bin::load).load));
    }
    if (best <= 0) {
        return std::nullopt;
    }
    const double onset_load = bins[std::min(episode.begin + 1, episode.end - 1)].load;
    return Estimate{best, 0.85 * best, std::max(1.15 * best, onset_load), true};
}

std::optional<Estimate> estimate_capacity(std::span<const Bin> bins, const std::vector<Episode>& episodes) {
    std::vector<Bin> plateau;
    for (const Episode& episode : episodes) {
        if (episode.kind == Episode::Kind::Plateau) {
            plateau.insert(plateau.end(), episode.plateau.begin(), episode.plateau.end());
        }
    }
    if (!plateau.empty()) {
        return plateau_estimate(top_of_plateau(plateau), served_in(plateau));
    }
    const auto collapse = std::ranges::find(episodes, Episode::Kind::Collapse, &Episode::kind);
    return collapse == episodes.end() ? std::nullopt : estimate_collapse(bins, *collapse);
}

/// The cause that rose most over its share of the calm seconds: a fault that was always there is no symptom.
std::optional<Cause> risen_cause(const Run& run, std::span<const Bin> bins, const Episode& episode) {
    CauseCounts in_calm;
    CauseCounts in_episode;
    double calm_vus = 0;
    double episode_vus = 0;
    for (std::size_t i = 0; i < episode.end; ++i) {
        if (i < episode.begin && bins[i].calm()) {
            in_calm += run.series[i].planned_here.failures;
            calm_vus += bins[i].judged;
        } else if (i >= episode.begin && bins[i].failing) {
            in_episode += run.series[i].planned_here.failures;
            episode_vus += bins[i].judged;
        }
    }
    std::optional<Cause> risen;
    double most = 0;
    for (const auto& [cause, count] : in_episode.commonest_first()) {
        const double usual = static_cast<double>(in_calm.of(cause)) * episode_vus / std::max(1.0, calm_vus);
        if (const double rise = static_cast<double>(count) - usual;
            cause != Cause::Stopped && !is_denial(cause) && rise > most) {
            risen = cause;
            most = rise;
        }
    }
    return risen;
}

Symptoms symptoms_of(const Run& run, std::span<const Bin> bins, const Episode& episode) {
    int slow = 0;
    for (std::size_t i = episode.begin; i < episode.end; ++i) {
        slow += bins[i].slow && run.series[i].planned_here.ok > 0 ? 1 : 0;
    }
    return {.queues = slow >= 2,
            .collapses = episode.kind == Episode::Kind::Collapse,
            .failure = risen_cause(run, bins, episode)};
}

/// The episode that the verdict speaks of: the first overload, or else the trouble at the highest load.
const Episode* main_episode(const std::vector<Episode>& episodes) {
    for (const Episode::Kind kind : {Episode::Kind::Plateau, Episode::Kind::Collapse}) {
        if (const auto found = std::ranges::find(episodes, kind, &Episode::kind); found != episodes.end()) {
            return &*found;
        }
    }
    const auto trouble = std::ranges::find_if(episodes, [](const Episode& episode) {
        return episode.kind == Episode::Kind::Trouble &&
               (episode.end - episode.begin >= 3 || episode.shortfall > 0);
    });
    return trouble == episodes.end() ? nullptr : &*trouble;
}

/// Capped by the load, so that a burst of answers after a stall does not count. Under strain it takes five
/// seconds together, since the luckiest single one is above what the server can keep up. So it does in
/// an imported run, whose load is as lucky as its answers.
std::optional<double> highest_rate_served(const Run& run, std::span<const Bin> bins) {
    double best = 0;
    const std::size_t first = run.info.imported ? std::clamp<std::size_t>(bins.size(), 1, 5) - 1 : 0;
    for (std::size_t i = first; i < bins.size(); ++i) {
        const bool pooled = run.info.imported || bins[i].strained();
        const auto window = bins.first(i + 1).last(pooled ? std::min<std::size_t>(i + 1, 5) : 1);
        best = std::max(best, std::min(mean(served_in(window)), bins[i].load));
    }
    return best > 0 ? std::optional(best) : std::nullopt;
}

/// Whether the load tried cannot tell failures that depend on load from those that do not.
bool fails_from_start(const Run& run, const Evidence& evidence) {
    if (error_rate(run.totals.planned_here.ok(), run.totals.planned_here.failures).value_or(0) > 0.9 &&
        (evidence.baseline.failure_share > 0.5 || run.totals.planned_here.ok() < least_vus)) {
        return true;
    }
    if (evidence.bins.empty()) {
        return false;
    }
    double lightest = INFINITY;
    double heaviest = 0;
    for (const Bin& bin : evidence.bins) {
        if (bin.load > 0) {
            lightest = std::min(lightest, bin.level);
            heaviest = std::max(heaviest, bin.level);
        }
    }
    return evidence.baseline.failure_share > 0.05 && lightest > 0.5 * heaviest;
}

bool generator_hid_the_peak(const Evidence& evidence) {
    double tried = 0;
    double planned = 0;
    for (const Bin& bin : evidence.bins) {
        planned = std::max(planned, bin.level);
        tried = std::max(tried, bin.tainted ? 0 : bin.level);
    }
    const auto tainted = std::ranges::count_if(evidence.bins, &Bin::tainted);
    return evidence.generator_limit && (tried < 0.95 * planned || 2 * tainted >= std::ssize(evidence.bins));
}

Verdict::Kind kind_without_knee(const Run& run, const Evidence& evidence) {
    const bool limited = generator_hid_the_peak(evidence);
    if (run.totals.planned() < least_vus) {
        return Verdict::Kind::TooLittleData;
    }
    if (fails_from_start(run, evidence) && (!limited || run.totals.planned_here.ok() == 0)) {
        return Verdict::Kind::FailsFromStart;
    }
    if (limited) {
        return Verdict::Kind::GeneratorLimited;
    }
    return evidence.bins.empty() || run.totals.planned_here.ok() == 0 ? Verdict::Kind::TooLittleData
                                                                      : Verdict::Kind::NotReached;
}

/// From the last moment at which the load was at `rate` or above, to the end of the overload.
std::optional<Recovery> recovery_from(const Stretch& overload, const Profile& profile, double rate) {
    constexpr double step_s = 0.05;
    const auto end_s = static_cast<double>(overload.end);
    double relief_s = end_s;
    while (relief_s > static_cast<double>(overload.begin) && profile.level_at(relief_s - step_s / 2) < rate) {
        relief_s -= step_s;
    }
    // A run that ends in overload, or just after it, says nothing about recovery.
    if (!overload.ended_well && end_s - relief_s < 3) {
        return std::nullopt;
    }
    return Recovery{std::round((end_s - relief_s) * 10) / 10, overload.ended_well};
}

void note_episodes(const Run& run, std::span<const Bin> bins, const std::vector<Episode>& episodes,
                   Verdict& verdict) {
    for (std::size_t i = 0; i < bins.size(); ++i) {
        verdict.trusted.push_back(!bins[i].tainted && denied(run.series[i].completed_here.failures) == 0);
        if (bins[i].calm() && bins[i].served > 0) {
            const auto from_s = static_cast<double>(i);
            verdict.kept_up_to =
                std::max({verdict.kept_up_to, bins[i].load,
                          std::min(run.plan.profile.level_at(from_s + 1 - 1e-9), 2 * bins[i].load)});
        }
    }
    if (run.info.imported) {
        verdict.kept_up_to = std::min(verdict.kept_up_to, highest_rate_served(run, bins).value_or(0));
    }
    for (const Episode& episode : episodes) {
        if (episode.kind == Episode::Kind::Plateau || episode.kind == Episode::Kind::Collapse) {
            const bool well_again = std::ranges::any_of(
                bins.subspan(episode.end), [](const Bin& bin) { return bin.calm() && bin.judged > 0; });
            verdict.overloads.push_back({episode.begin, episode.end, well_again});
        } else if (episode.kind == Episode::Kind::Incident && episode.shortfall > 0) {
            std::fill_n(verdict.trusted.begin() + static_cast<std::ptrdiff_t>(episode.begin),
                        episode.end - episode.begin, false);
            if (!episode.follows_event) {
                verdict.incidents_s.push_back(static_cast<double>(episode.begin));
            }
        }
    }
}

/// The load that strained the server in this second. Where it jumped, the mean was never applied.
double straining_load(const Profile& profile, std::size_t second, double mean_load) {
    const auto from_s = static_cast<double>(second);
    double highest = mean_load;
    for (const Point& point : profile.points()) {
        if (point.time_s > from_s && point.time_s < from_s + 1) {
            highest = std::max(highest, point.level);
        }
    }
    return highest > 1.05 * mean_load ? highest : mean_load;
}

/// A first second can look calm only because the queue has not yet filled.
bool was_never_light(std::span<const Bin> bins, double capacity) {
    return std::ranges::none_of(
        bins, [&](const Bin& bin) { return bin.calm() && bin.served > 0 && bin.load < capacity; });
}

std::optional<double> down_from_s(std::span<const Bin> bins) {
    const auto last_served =
        std::find_if(bins.rbegin(), bins.rend(), [](const Bin& bin) { return bin.served > 0; }).base();
    const auto failing =
        std::count_if(last_served, bins.end(), [](const Bin& bin) { return bin.failing && !bin.tainted; });
    return last_served != bins.begin() && failing >= 2 ? std::optional<double>(last_served - bins.begin())
                                                       : std::nullopt;
}

std::optional<double> headroom_at(double trouble_rate, const Plan& plan) {
    return plan.expected_rate ? std::optional(trouble_rate / *plan.expected_rate - 1) : std::nullopt;
}

void judge_size(const Run& run, const Evidence& evidence, Verdict& verdict) {
    const SizeFinding finding = find_breaking_size(run, evidence);
    if (finding.breaking_size && run.totals.planned() >= least_vus) {
        verdict.kind = Verdict::Kind::Reached;
        verdict.breaking_size = finding.breaking_size;
        verdict.overloads = {finding.broken};
        verdict.time_s = run.plan.body_bytes->first_time_at_least(finding.breaking_size->value)
                             .value_or(static_cast<double>(finding.broken.begin));
        verdict.symptoms =
            symptoms_of(run, evidence.bins, {.begin = finding.broken.begin, .end = finding.broken.end});
        return;
    }
    verdict.kind = kind_without_knee(run, evidence);
    verdict.at_least = highest_rate_served(run, evidence.bins);
    verdict.at_least_bytes = finding.largest_served;
    if (verdict.kind == Verdict::Kind::NotReached && !finding.largest_served) {
        verdict.kind = Verdict::Kind::FailsFromStart;
    }
}

void judge_users(const Run& run, const Evidence& evidence, Verdict& verdict) {
    const Scalability& found = verdict.scalability.emplace(find_scalability(run, evidence));
    if (!found.knee || run.totals.planned() < least_vus) {
        verdict.scalability->knee.reset();
        verdict.kind = kind_without_knee(run, evidence);
        // Users who think in step make single seconds stand out, so this goes by the means.
        const double best =
            found.points.empty()
                ? static_cast<double>(run.totals.completed_here.ok()) / std::max(1e-3, run.info.observed_s)
                : std::ranges::max(found.points, {}, &ScalePoint::throughput).throughput;
        verdict.at_least = best > 0 ? std::optional(best) : std::nullopt;
        if (verdict.kind == Verdict::Kind::GeneratorLimited) {
            verdict.at_least = std::max(verdict.at_least, highest_rate_served(run, evidence.bins));
        }
        return;
    }
    verdict.kind = Verdict::Kind::Reached;
    verdict.breaking_point = found.knee->peak;
    verdict.trouble_rate = found.knee->peak.value;
    verdict.time_s = run.plan.profile.first_time_at_least(found.knee->users);
    verdict.headroom = headroom_at(*verdict.trouble_rate, run.plan);
    const std::size_t onset =
        std::min(evidence.bins.size(), static_cast<std::size_t>(verdict.time_s.value_or(0)));
    verdict.overloads = {{onset, evidence.bins.size()}};
    verdict.symptoms = symptoms_of(run, evidence.bins, {.begin = onset, .end = evidence.bins.size()});
    verdict.symptoms.collapses = found.knee->falls;
    verdict.symptoms.queues = verdict.symptoms.queues || !verdict.symptoms.failure;
}

} // namespace

QString key_of(Verdict::Kind kind) {
    constexpr std::array keys{"reached", "not_reached", "too_little_data", "fails_from_start",
                              "generator_limited"};
    return keys.at(static_cast<std::size_t>(kind));
}

Verdict judge(const Run& run, const Evidence& evidence) {
    Verdict verdict{.baseline = evidence.baseline, .generator_limit = evidence.generator_limit};
    verdict.down_from_s = down_from_s(evidence.bins);
    if (run.plan.body_bytes || run.plan.closed) {
        (run.plan.closed ? judge_users : judge_size)(run, evidence, verdict);
        return verdict;
    }
    const std::vector<Episode> episodes = find_episodes(evidence, run.plan);
    note_episodes(run, evidence.bins, episodes, verdict);
    const Episode* episode = main_episode(episodes);
    if (episode != nullptr) {
        verdict.symptoms = symptoms_of(run, evidence.bins, *episode);
        verdict.trouble_rate =
            straining_load(run.plan.profile, episode->begin, evidence.bins[episode->begin].load);
    }
    const auto estimate = estimate_capacity(evidence.bins, episodes);
    const bool behind_at_once =
        episode != nullptr && episode->begin < 4 && episode->shortfall > 0 && !verdict.down_from_s;
    verdict.never_light =
        (estimate || behind_at_once) &&
        was_never_light(evidence.bins, estimate ? estimate->value : 0.95 * *verdict.trouble_rate);
    // With neither a plateau nor a calm second, nothing shows what it can take.
    if (estimate && run.totals.planned() >= least_vus && !(estimate->approximate && verdict.never_light)) {
        verdict.strained_from = *verdict.trouble_rate;
        verdict.onset_load =
            run.plan.profile.cut_at(static_cast<double>(verdict.overloads.front().begin) + 2).peak();
        set_breaking_point(verdict, run, *estimate);
    } else {
        withdraw_breaking_point(verdict, run, evidence);
    }
    return verdict;
}

void withdraw_breaking_point(Verdict& verdict, const Run& run, const Evidence& evidence) {
    verdict.breaking_point.reset();
    verdict.time_s = verdict.headroom = std::nullopt;
    verdict.recovery.reset();
    verdict.kind = kind_without_knee(run, evidence);
    if (verdict.kind == Verdict::Kind::NotReached && verdict.never_light) {
        verdict.kind = Verdict::Kind::FailsFromStart;
    }
    verdict.at_least = highest_rate_served(run, evidence.bins);
    if (verdict.kind != Verdict::Kind::NotReached) {
        verdict.trouble_rate.reset();
    }
    if (verdict.kind == Verdict::Kind::FailsFromStart && verdict.at_least) {
        // The first second includes whatever burst the server allows.
        const double usual = median(served_in(evidence.bins));
        verdict.at_least = usual > 0 ? std::optional(usual) : std::nullopt;
    }
}

void set_breaking_point(Verdict& verdict, const Run& run, const Estimate& estimate) {
    const auto onset_s = static_cast<double>(verdict.overloads.front().begin);
    verdict.kind = Verdict::Kind::Reached;
    verdict.breaking_point = estimate;
    verdict.trouble_rate = std::min(estimate.value, verdict.strained_from);
    verdict.time_s =
        run.plan.profile.cut_at(run.info.duration_s).first_time_at_least(estimate.value).value_or(onset_s);
    verdict.headroom = headroom_at(*verdict.trouble_rate, run.plan);
    verdict.recovery.reset();
    for (const Stretch& overload : verdict.overloads) {
        const auto recovery = recovery_from(overload, run.plan.profile, estimate.value);
        if (recovery &&
            (!verdict.recovery || !recovery->complete || recovery->seconds > verdict.recovery->seconds)) {
            verdict.recovery = recovery;
        }
    }
}

} // namespace kneepoint
