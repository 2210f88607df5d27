#include "core/analysis/report.h"

namespace kneepoint {

std::optional<ModelParameters> fitted_parameters(const Run& run, const Verdict& verdict) {
    if (verdict.breaking_point) {
        const double capacity = verdict.breaking_point->rate;
        return ModelParameters{capacity, run.plan.profile.first_time_at_least(capacity)};
    }
    if (verdict.kind == Verdict::Kind::NotReached && run.info.state != RunState::Running) {
        return ModelParameters{INFINITY};
    }
    return std::nullopt;
}

SharedReport analyse(Run run) {
    Report report{.run = std::move(run)};
    report.verdict = judge(report.run);
    report.wording = word_verdict(report.run, report.verdict);
    if (const auto parameters = fitted_parameters(report.run, report.verdict)) {
        const Profile& profile = report.run.plan.profile;
        const bool live = report.run.info.state == RunState::Running;
        report.simulations =
            simulate_all(*parameters, live ? profile : profile.cut_at(report.run.info.duration_s));
    }
    if (report.verdict.breaking_point) {
        report.best_model = find_model("saturation");
    }
    return std::make_shared<const Report>(std::move(report));
}

} // namespace kneepoint
