#include "core/analysis/resources/diagnosis.h"

#include "core/stats/descriptive.h"

#include <algorithm>
#include <ranges>

namespace kneepoint {
namespace {

using FindingState = ResourceFinding::State;
using RuleRole = ResourceRule::Role;

double median_in(const MetricTrace& trace, const Cells& cells) {
    const std::vector<double> values = values_in(trace, cells);
    return values.empty() ? NAN : median(values);
}

double mean_in(const MetricTrace& trace, const Cells& cells) {
    const std::vector<double> values = values_in(trace, cells);
    return values.empty() ? NAN : mean(values);
}

/// From this utilisation on, a pool has no room at any moment.
constexpr double pinned = 0.97;

/// Judges one resource by what it did under light load and in overload.
class ResourceJudge {
public:
    ResourceJudge(ResourceUse use, KneeWindows windows) : use_(std::move(use)), windows_(std::move(windows)) {
        // A pool that states no limit has shown it, once requests wait while its use stands still.
        if (use_.limit.empty() && !use_.used.empty() && has_sign_in(windows_.over)) {
            use_.limit.assign(use_.used.size(), median_in(use_.used, windows_.over));
        }
        utilisation_ = use_.utilisation();
    }

    void fill_in(ResourceFinding& finding) const {
        Cells cells = windows_.over;
        if (!windows_.knee) {
            const double highest =
                windows_.light.empty() ? 0 : std::ranges::max(values_in(windows_.load, windows_.light));
            std::ranges::copy_if(windows_.light, std::back_inserter(cells),
                                 [&](std::size_t cell) { return windows_.load[cell] >= 0.85 * highest; });
        }
        finding.levels = {median_in(use_.used, cells),    median_in(use_.limit, cells),
                          median_in(utilisation_, cells), median_in(use_.waiting, cells),
                          mean_in(use_.refused, cells),   median_in(use_.throttled, cells)};
        finding.mean_utilisation = mean_in(utilisation_, cells);
        if (finding.use.limit.empty()) {
            finding.use.limit = use_.limit;
        }
        for (const double share : finding.use.utilisation() | std::views::drop(1)) {
            finding.peak_utilisation = std::isnan(share)
                                           ? finding.peak_utilisation
                                           : std::max(share, finding.peak_utilisation.value_or(0));
        }
        finding.state = windows_.knee ? state(finding.held_longer) : FindingState::NotFull;
        finding.full_at = full_at();
        if ((finding.state == FindingState::Full || finding.state == FindingState::Held) &&
            !(finding.full_at > 0)) {
            finding.full_at = windows_.knee;
        }
        finding.would_fill_at = would_fill_at();
    }

private:
    /// Whether waiting, refusals or throttling are far above what the light load would grow to.
    bool has_sign_in(const Cells& cells) const {
        const double growth = windows_.knee && !windows_.light.empty()
                                  ? *windows_.knee / mean_in(windows_.load, windows_.light)
                                  : 1;
        const auto rose = [&](const MetricTrace& trace, double least) {
            const double light = mean_in(trace, windows_.light);
            return mean_in(trace, cells) > least + (std::isnan(light) ? 0 : 2 * growth * light);
        };
        // For a pool that is a number of requests, and for hardware a share of the time.
        return rose(use_.waiting, is_taken_in_turns(use_.rule.kind) ? 1 : 0.1) || rose(use_.refused, 0.1) ||
               rose(use_.throttled, 0.2);
    }

    bool is_full_in(const Cells& cells) const {
        const ResourceRule& rule = use_.rule;
        const bool has_sign = has_sign_in(cells);
        if (utilisation_.empty()) {
            return has_sign;
        }
        const double share = median_in(utilisation_, cells);
        // A disk that works in parallel, or memory that serves as a cache, has room at 100%.
        if ((rule.kind == ResourceKind::Disk || rule.kind == ResourceKind::Memory) &&
            !(rule.waiting + rule.refused).isEmpty()) {
            return share >= rule.full && has_sign;
        }
        // Bursts fill a pool or use up a quota well before its mean does.
        constexpr double full_in_bursts = 0.7;
        return share >= rule.full || (share >= full_in_bursts && has_sign &&
                                      (is_taken_in_turns(rule.kind) || !use_.throttled.empty()));
    }

    /// Requests wait at a pool that limits them, and keep it full all the time.
    bool has_queue_elsewhere() const {
        constexpr double someone = 0.5;
        if (use_.rule.kind != ResourceKind::Pool || !windows_.queues || has_sign_in(windows_.over)) {
            return false;
        }
        const double waiting = mean_in(use_.waiting, windows_.over);
        return std::isnan(waiting) ? median_in(utilisation_, windows_.over) < pinned : waiting < someone;
    }

    FindingState state(double& held_longer) const {
        const MetricTrace& main = !utilisation_.empty()   ? utilisation_
                                  : !use_.used.empty()    ? use_.used
                                  : !use_.waiting.empty() ? use_.waiting
                                                          : use_.refused;
        if (values_in(main, windows_.over).size() < 2) {
            return FindingState::Unseen;
        }
        if (!is_full_in(windows_.onset())) {
            const Cells last(windows_.over.begin() + std::ssize(windows_.over) * 2 / 3, windows_.over.end());
            return is_full_in(last) ? FindingState::FullLater : FindingState::NotFull;
        }
        if (!is_full_in(windows_.over)) {
            return FindingState::NotFull;
        }
        const auto trend = light_trend(utilisation_, windows_);
        if (!utilisation_.empty() &&
            (trend ? trend->at(trend->mean_load / 2) : utilisation_[0]) >= use_.rule.full &&
            !has_sign_in(windows_.over)) {
            return FindingState::AlwaysFull;
        }
        if (has_queue_elsewhere()) {
            return FindingState::Unqueued;
        }
        if (use_.rule.role == RuleRole::End || utilisation_.empty()) {
            return FindingState::Full;
        }
        if (!trend) {
            return is_taken_in_turns(use_.rule.kind) ? FindingState::Unexplained : FindingState::Full;
        }
        return state_by_light_load(*trend, held_longer);
    }

    /// For a resource that was full: whether the load explains that.
    FindingState state_by_light_load(const LightTrend& trend, double& held_longer) const {
        // By Little's law, the light load tells how full the knee's load makes it if each request holds it no
        // longer. A request's CPU time varies more than that.
        const double expected = trend.at(*windows_.knee);
        const double reached = median_in(utilisation_, windows_.over);
        const double least = (is_taken_in_turns(use_.rule.kind) ? 0.8 : 0.5) * reached;
        // A gauge of a small pool often reads 0 under light load, by chance.
        const double limit = median_in(use_.limit, windows_.over);
        const double coarseness =
            is_taken_in_turns(use_.rule.kind) && !use_.rule.used.contains("rate(")
                ? 0.5 / limit / trend.mean_load / std::sqrt(static_cast<double>(windows_.light.size()))
                : 0;
        // A slow source's readings are not sure to be of the load that they are set against.
        const double slip =
            use_.spacing_s > 2 ? expected * use_.spacing_s / static_cast<double>(windows_.light.size()) : 0;
        const double doubt = slip + 2.5 * std::max(trend.slope_error, coarseness) *
                                        std::sqrt(std::max(1.0, use_.spacing_s)) * *windows_.knee;
        // How long a request holds it, against a whole VU's latency under light load, says who gets the
        // benefit of the doubt.
        const double hold = is_taken_in_turns(use_.rule.kind) && windows_.unqueued_vus > 0
                                ? reached * limit / windows_.unqueued_vus
                                : 0;
        const double benefit = std::abs(hold - 1) < 0.15 ? doubt
                               : hold > 1                ? -least / 10
                                                         : std::min(doubt, least / 4);
        if (expected + benefit >= least) {
            return FindingState::Full;
        }
        if (expected + doubt >= least) {
            return FindingState::Unexplained;
        }
        held_longer = (reached - trend.idle) / (expected - trend.idle);
        return FindingState::Held;
    }

    std::optional<double> full_at() const {
        constexpr std::size_t for_good = 3;
        const double full = std::min(0.95, use_.rule.full + 0.05);
        for (std::size_t cell = 1; cell + for_good <= utilisation_.size() && !std::isnan(windows_.load[cell]);
             ++cell) {
            if (std::ranges::all_of(std::span(utilisation_).subspan(cell, for_good),
                                    [&](double share) { return share >= full; })) {
                // It filled between this reading and the one before.
                const double before = utilisation_[cell - 1];
                return cell > 1 && before < full ? std::lerp(windows_.load[cell - 1], windows_.load[cell],
                                                             (full - before) / (utilisation_[cell] - before))
                                                 : windows_.load[cell];
            }
        }
        return std::nullopt;
    }

    std::optional<Estimate> would_fill_at() const {
        // A smaller rise may be a drift that has nothing to do with the load.
        constexpr double min_rise = 0.01;
        const auto trend = light_trend(utilisation_, windows_);
        if (!trend || use_.rule.role == RuleRole::Symptom || trend->slope * trend->mean_load < min_rise ||
            trend->slope < beyond_chance * trend->slope_error || trend->idle >= use_.rule.full) {
            return std::nullopt;
        }
        const double load = (1 - trend->idle) / trend->slope;
        const double doubt = 1 + 2 * trend->slope_error / trend->slope;
        // Under light load each request pays for a wake-up of its own, so CPU goes up to three times as far.
        return Estimate{load, 0.6 * load / doubt,
                        (use_.rule.kind == ResourceKind::Cpu ? 3.5 : 1.5) * load * doubt, true};
    }

    ResourceUse use_;
    KneeWindows windows_;
    MetricTrace utilisation_;
};

std::optional<std::size_t> cause_among(const std::vector<ResourceFinding>& all) {
    const auto rank = [](const ResourceFinding& each) {
        // A pool that is only nearly full has chance queues, and yields to one that is always full.
        const bool has_room = each.use.rule.kind == ResourceKind::Pool && each.mean_utilisation < pinned;
        return std::tuple(!has_room, each.use.rule.depth, std::fmax(each.levels.utilisation, 0));
    };
    std::optional<std::size_t> cause;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i].state == FindingState::Full && all[i].use.rule.role != RuleRole::Symptom &&
            (!cause || rank(all[i]) > rank(all[*cause]))) {
            cause = i;
        }
    }
    // A pool further down that was held up, or may have been, shows that the limit lies further down still.
    const auto is_held_below = [&](const ResourceFinding& each) {
        return (each.state == FindingState::Held || each.state == FindingState::Unexplained) &&
               each.use.rule.kind == ResourceKind::Pool && all[*cause].use.rule.kind == ResourceKind::Pool &&
               each.use.rule.depth > all[*cause].use.rule.depth;
    };
    return cause && std::ranges::any_of(all, is_held_below) ? std::nullopt : cause;
}

std::optional<std::size_t> next_among(const Diagnosis& diagnosis, std::optional<double> knee) {
    const std::vector<ResourceFinding>& all = diagnosis.resources;
    const auto is_cpu = [](const ResourceFinding& each) { return each.use.rule.kind == ResourceKind::Cpu; };
    std::optional<std::size_t> next;
    for (std::size_t i = 0; i < all.size(); ++i) {
        const ResourceFinding& each = all[i];
        const auto is_surer = [&](const ResourceFinding& other) {
            return is_cpu(other) && other.use.rule.role == RuleRole::Link &&
                   other.use.source == each.use.source;
        };
        const bool is_guess =
            each.use.rule.role == RuleRole::Hint && (knee || std::ranges::any_of(all, is_surer));
        // A machine's CPU and that of a process on it are much the same thing. So is a resource that two
        // sources show, or that each replica has.
        const ResourceFinding* cause = diagnosis.cause ? &all[*diagnosis.cause] : nullptr;
        const bool is_same = cause != nullptr && each.state == FindingState::Full &&
                             ((is_cpu(each) && is_cpu(*cause)) || each.use.name == cause->use.name);
        if (each.would_fill_at && i != diagnosis.cause && !is_guess && !is_same &&
            (!next || each.would_fill_at->value < all[*next].would_fill_at->value)) {
            next = i;
        }
    }
    return next;
}

} // namespace

Diagnosis diagnose(const Run& run, const Observation& seen, const Verdict& verdict) {
    Diagnosis diagnosis{TimeGrid::over(run.info.length_s())};
    const TimeGrid& grid = diagnosis.grid;
    if (run.sources.empty() && timing_spans(run).empty()) {
        return diagnosis;
    }
    const KneeWindows windows = knee_windows(run, seen, verdict, grid, 0);
    QSet<QString> explained;
    for (const MetricSource& source : run.sources) {
        // A page that waits behind the load is late exactly when it matters. One that is down shows nothing.
        const bool was_late =
            std::ranges::count(source.troubles, Reading::Trouble::Late, &SourceTrouble::kind) > 0;
        const std::vector<ResourceUse> bridged =
            was_late ? find_resources(source, run.plan.resources, grid, Gaps::Bridged)
                     : std::vector<ResourceUse>();
        for (ResourceUse& use : find_resources(source, run.plan.resources, grid, Gaps::Kept)) {
            const auto whole = std::ranges::find_if(bridged, [&](const ResourceUse& each) {
                return each.metrics == use.metrics && each.name == use.name;
            });
            const ResourceJudge judge(
                whole != bridged.end() ? *whole : use,
                use.spacing_s > 2 ? knee_windows(run, seen, verdict, grid, use.spacing_s) : windows);
            explained += QSet<QString>(use.metrics.begin(), use.metrics.end());
            judge.fill_in(diagnosis.resources.emplace_back(ResourceFinding{std::move(use)}));
        }
    }
    diagnosis.cause = cause_among(diagnosis.resources);
    if (unit_of(run.plan) != Unit::Bytes && verdict.kind != Verdict::Kind::FailsFromStart) {
        // Whatever would fill next was seen to last up to the knee, or up to the highest load.
        const double lasted = windows.knee.value_or(verdict.at_least.value_or(0));
        for (ResourceFinding& each : diagnosis.resources) {
            if (auto& load = each.would_fill_at) {
                load = {std::max(load->value, lasted), std::max(load->low, lasted),
                        std::max(load->high, 1.5 * lasted), true};
            }
        }
        diagnosis.next = next_among(diagnosis, windows.knee);
    }
    if (windows.knee && run.info.state != RunState::Running) {
        diagnosis.suspects = find_suspects(run, grid, windows, explained);
    }
    return diagnosis;
}

} // namespace kneepoint
