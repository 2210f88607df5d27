#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/base/files.h"
#include "core/formats/csv_report.h"
#include "core/formats/prediction_output.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/store/run_file.h"

namespace kneepoint {
namespace {

class PredictCommand final : public Command {
public:
    const char* name() const override { return "predict"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Simulate a profile with the models; sends nothing",
            "  kneepoint predict --capacity 5 --profile 0:0,150:12.5\n"
            "  kneepoint predict --capacity 5 --profile 0:0,150:25 --lti-delay 60 --csv both.csv\n"
            "  kneepoint predict today.kneepoint --profile 0:100,20:900,40:100");
        QStringList names;
        std::ranges::transform(models(), std::back_inserter(names), &Model::name);
        arguments.text("FILE", "", file_, "A run to fit the models to, or a plan to take the profile from");
        arguments.text("--profile", "P", profile_, profile_help);
        arguments.number("--capacity", "Q", capacity_, 0.001, limits::rate_per_s,
                         "The most VUs that the server completes in a second");
        arguments.number("--lti-delay", "SECONDS", lti_delay_s_, 0, limits::duration_s,
                         "The LTI model's delay (when the load first reaches Q)");
        arguments.word("--model", names, model_, "The model that gives ok and failed (saturation)");
        arguments.text("--csv", "FILE", csv_, "Write the prediction, one row a second");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        if (const auto ready =
                check_outputs(file_.value_or(""), csv_).and_then([&] { return read_inputs(); });
            !ready) {
            return failure_of(ready);
        }
        const std::vector<Simulation> all = simulate_all({*capacity_, lti_delay_s_}, load_);
        const Simulation& chosen =
            *std::ranges::find(all, find_model(model_.value_or("saturation")), &Simulation::model);
        return (csv_ ? write_file(*csv_, prediction_csv(chosen, all)) : Result<>())
            .and_then([&] {
                return json_ ? print(prediction_json(chosen, all)) : print(prediction_text(load_, all));
            })
            .map([] { return Exit::Done; });
    }

private:
    Result<> read_inputs() {
        if (file_ && looks_like_run_file(*file_)) {
            const auto report = load_run(*file_).map(analyse);
            if (!report) {
                return failure_of(report);
            }
            load_ = (*report)->run.plan.profile;
            if (const auto& point = (*report)->verdict.breaking_point; point && !capacity_) {
                capacity_ = point->rate;
                lti_delay_s_ = lti_delay_s_ ? lti_delay_s_ : load_.first_time_at_least(point->rate);
            }
        } else if (file_) {
            const auto plan = load_plan(*file_);
            if (!plan) {
                return failure_of(plan);
            }
            load_ = plan->profile;
        } else if (!profile_) {
            return bad_input(QObject::tr("Give the load to predict, as in --profile 0:0,60:500."));
        }
        if (!capacity_) {
            return bad_input(QObject::tr("Give --capacity, or a run that reached its breaking point."));
        }
        return profile_
                   ? profile_from_flag(*profile_).map([&](Profile profile) { load_ = std::move(profile); })
                   : Result<>();
    }

    std::optional<QString> file_;
    std::optional<QString> profile_;
    std::optional<double> capacity_;
    std::optional<double> lti_delay_s_;
    std::optional<QString> model_;
    std::optional<QString> csv_;
    bool json_ = false;
    Profile load_;
};

} // namespace

std::unique_ptr<Command> make_predict_command() {
    return std::make_unique<PredictCommand>();
}

} // namespace kneepoint
