#include "core/analysis/analysis.h"

#include "core/analysis/throttling.h"

namespace kneepoint {
namespace {

/// A run that never broke predicts this far above the rate that it sustained, which trails the top of a ramp.
constexpr double reach_of_unbroken_run = 1.1;

} // namespace

Analysis analysis_of(const Run& run) {
    Analysis analysis;
    const Observation seen = observe(run);
    analysis.light = seen.light;
    const std::vector<Bottleneck> bottlenecks = find_bottlenecks(run, seen);
    const FittedServer& server = analysis.server = fit_server(run, seen, bottlenecks);
    const Verdict& verdict = analysis.verdict = conclude(run, seen, bottlenecks, server);
    const Profile applied =
        run.info.state == RunState::Running ? run.profile : run.profile.cut_at(run.info.duration_s);
    const auto scored = [&](const Predictor& predictor) {
        std::vector<Simulation> simulations = predict(predictor, applied, Client(run.plan)).simulations;
        for (Simulation& simulation : simulations) {
            simulation.score = score_of(simulation, run, server);
        }
        return simulations;
    };
    if (verdict.breaking_point || (verdict.at_least && verdict.kind != Verdict::Kind::FailsFromStart)) {
        analysis.simulations = scored({.fits = server.models});
    }
    if (run.forecast) {
        analysis.forecast = scored(to_predictor(*run.forecast));
    }
    analysis.events = event_effects(run, seen.vus, verdict.overloads);
    analysis.thresholds = judge_thresholds(run, verdict);
    analysis.within_thresholds = within_thresholds(run, verdict);
    analysis.diagnosis = diagnose(run, seen, verdict);
    if (Symptoms& symptoms = analysis.verdict.symptoms;
        analysis.diagnosis.cause && symptoms.failure && !is_throttling(*symptoms.failure)) {
        // From outside, a full pool that turns requests away looks like a rate limit.
        symptoms.is_rate_limit = false;
    }
    return analysis;
}

tl::expected<Predictor, NoPredictor> build_predictor(const Run& run, const Analysis& analysis) {
    const Verdict& verdict = analysis.verdict;
    if (unit_of(run.plan) != Unit::Rate) {
        return tl::unexpected(NoPredictor::LoadIsNoRate);
    }
    if (analysis.server.misfits) {
        return tl::unexpected(NoPredictor::NoModelFits);
    }
    if (analysis.simulations.empty() || verdict.never_light) {
        return tl::unexpected(NoPredictor::TooLittleData);
    }
    Predictor predictor{run.info.name, analysis.server.models};
    if (!verdict.breaking_point) {
        predictor.valid_up_to =
            std::min({run.profile.cut_at(run.info.duration_s).peak(), verdict.trouble_rate.value_or(INFINITY),
                      reach_of_unbroken_run * *verdict.at_least / (1 - verdict.failure_share)});
    }
    return predictor;
}

} // namespace kneepoint
