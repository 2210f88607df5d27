#include "core/analysis/report.h"

#include "core/analysis/fitting.h"
#include "core/analysis/unfinished_work.h"
#include "core/base/format.h"

#include <QObject>

namespace kneepoint {
namespace {

/// A pool's plateau lies below its capacity and a collapse has none, so there the fitted capacity is taken.
void adopt_capacity(const Run& run, std::vector<Fit>& fits, Verdict& verdict) {
    const double rate = fits.front().parameters.capacity;
    const bool collapses = fits.front().model == find_model("collapse");
    // Set on simulated servers to hold the truth nine times in ten. Chance makes a collapse start early.
    const double noise = 1 / std::sqrt(rate);
    // Where the load jumped, the limit may lie anywhere within the jump.
    const bool jumped = verdict.onset_load > 1.3 * rate;
    const Estimate estimate =
        collapses ? Estimate{rate, rate * std::max(0.0, (jumped ? 0.85 : 0.96) - noise),
                             std::max(rate * (1.06 + 2 * noise), verdict.onset_load), true}
                  : Estimate{rate, rate * std::max(0.0, 0.95 - noise), rate * (1.05 + noise), true};
    verdict.symptoms.collapses = collapses;
    set_breaking_point(verdict, run, estimate);
    for (auto& [model, parameters, ruled_out] : fits) {
        if (model->free.empty() && std::isfinite(parameters.capacity)) {
            parameters.capacity = rate;
            parameters.lti_delay_s =
                model->is_lti ? run.plan.profile.first_time_at_least(rate) : std::nullopt;
        }
    }
}

void draw_conclusions(Report& report) {
    const Run& run = report.run;
    Verdict& verdict = report.verdict;
    const Evidence evidence = gather_evidence(run);
    verdict = judge(run, evidence);
    std::vector<Fit> fits = run.plan.closed ? std::vector<Fit>() : fit_models(run, verdict);
    const Model* best = verdict.breaking_point && !fits.empty() ? fits.front().model : nullptr;
    if (best == find_model("pool") &&
        fits.front().parameters.capacity > run.plan.profile.cut_at(run.info.duration_s).peak()) {
        // A capacity above all that was sent is an extrapolation: no knee, no number.
        withdraw_breaking_point(verdict, run, evidence);
        fits = fit_models(run, verdict);
    } else if (best != nullptr && best->has_no_plateau) {
        adopt_capacity(run, fits, verdict);
    } else if (best == find_model("queue") && verdict.symptoms.failure == Cause::Timeout) {
        // Ok answers dry up once the wait passes the timeout, though the server works as fast as ever.
        verdict.symptoms = {.queues = true, .failure = Cause::Timeout};
    }
    if (const auto raised = with_unfinished_work(run, evidence, verdict)) {
        set_breaking_point(verdict, run, *raised);
    }
    const Profile applied =
        run.info.state == RunState::Running ? run.plan.profile : run.plan.profile.cut_at(run.info.duration_s);
    const auto scored = [&](const Predictor& predictor) {
        std::vector<Simulation> simulations = predict(predictor, applied, run.plan.timeout_s).simulations;
        for (Simulation& simulation : simulations) {
            simulation.score = score_of(simulation, run, verdict);
        }
        return simulations;
    };
    report.simulations = scored({.fits = std::move(fits)});
    if (run.forecast) {
        report.forecast = scored(*run.forecast);
    }
    report.events = event_effects(run, evidence, verdict.overloads);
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
    if (report.simulations.empty() || report.verdict.never_light ||
        (!report.verdict.breaking_point && report.verdict.kept_up_to <= 0)) {
        return bad_input(QObject::tr("This run gives the models too little to predict from: \"%1\". Run a "
                                     "ramp from 0 to past the breaking point.")
                             .arg(report.wording.headline));
    }
    return Predictor{report.run.info.name,
                     {report.simulations.begin(), report.simulations.end()},
                     report.verdict.breaking_point ? INFINITY : report.verdict.kept_up_to};
}

} // namespace kneepoint
