#include "core/analysis/report.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

/// A run that never broke predicts this far above the rate that it sustained, which trails the top of a ramp.
constexpr double reach_of_unbroken_run = 1.1;

void draw_conclusions(Report& report) {
    const Run& run = report.run;
    const Observation seen = observe(run);
    const std::vector<Bottleneck> bottlenecks = find_bottlenecks(run.plan, seen);
    const FittedServer& server = report.server = fit_server(run, seen, bottlenecks);
    const Verdict& verdict = report.verdict = conclude(run, seen, bottlenecks, server);
    const Profile applied =
        run.info.state == RunState::Running ? run.plan.profile : run.plan.profile.cut_at(run.info.duration_s);
    const auto scored = [&](const Predictor& predictor) {
        std::vector<Simulation> simulations = predict(predictor, applied, run.plan.timeout_s).simulations;
        for (Simulation& simulation : simulations) {
            simulation.score = score_of(simulation, run, server);
        }
        return simulations;
    };
    if (verdict.breaking_point || (verdict.at_least && verdict.kind != Verdict::Kind::FailsFromStart)) {
        report.simulations = scored({.fits = server.models});
    }
    if (run.forecast) {
        report.forecast = scored(*run.forecast);
    }
    report.events = event_effects(run, seen.vus, verdict.overloads);
    report.thresholds = judge_thresholds(run, verdict);
    report.within_thresholds = within_thresholds(run, verdict);
    report.wording = word_verdict(run, verdict);
}

} // namespace

SharedReport analyse(Run run) {
    auto report = std::make_shared<Report>(Report{.run = std::move(run)});
    draw_conclusions(*report);
    return report;
}

QString headline_to_store(const Report& report) {
    const FixedLocale for_a_file;
    return word_verdict(report.run, report.verdict).headline;
}

Result<Predictor> predictor_of(const Report& report) {
    if (const Unit unit = unit_of(report.run.plan); unit != Unit::Rate) {
        return bad_input(
            QObject::tr("This run's profile is in %1, and the models predict rates. Run a ramp in VU/s.")
                .arg(label_of(unit)));
    }
    if (report.server.misfits) {
        return bad_input(
            QObject::tr("No model fits this run, so it predicts nothing. A longer ramp from 0 to a "
                        "little past the breaking point may be fitted."));
    }
    const Verdict& verdict = report.verdict;
    if (report.simulations.empty() || verdict.never_light) {
        return bad_input(QObject::tr("This run gives the models too little to predict from: \"%1\". Run a "
                                     "ramp from 0 to past the breaking point.")
                             .arg(report.wording.headline));
    }
    return Predictor{
        report.run.info.name, report.server.models,
        verdict.breaking_point
            ? INFINITY
            : std::min({report.run.plan.profile.cut_at(report.run.info.duration_s).peak(),
                        verdict.trouble_rate.value_or(INFINITY),
                        reach_of_unbroken_run * *verdict.at_least / (1 - verdict.failure_share)})};
}

} // namespace kneepoint
