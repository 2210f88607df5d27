#include "app/cli/console.h"
#include "app/cli/results_input.h"
#include "app/cli/target_options.h"
#include "core/analysis/fitting.h"
#include "core/base/files.h"
#include "core/import/file_kind.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/plan/tree.h"
#include "core/plan/unused_keys.h"
#include "core/report/csv_report.h"
#include "core/report/prediction_output.h"
#include "core/run/output_paths.h"
#include "core/store/run_file.h"

namespace kneepoint {
namespace {

class PredictCommand final : public Command {
public:
    const char* name() const override { return "predict"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Predict a profile with the models; sends nothing",
            "  kneepoint predict ramp.kneepoint --profile 0:100,20:900,40:100\n"
            "  kneepoint predict ramp.kneepoint --capacity 800        (what if it were this fast?)\n"
            "  kneepoint predict ramp.kneepoint --against spike.kneepoint\n"
            "  kneepoint predict --capacity 5 --profile 0:0,150:25 --lti-delay 60 --csv both.csv");
        QStringList names;
        std::ranges::transform(models(), std::back_inserter(names), &Model::name);
        arguments.text("FILE", "", file_,
                       "A run or JMeter results to fit the models to, or a plan to take the profile from");
        input_.declare(arguments);
        arguments.text("--profile", "P", profile_, profile_help);
        arguments.text("--against", "RUN", against_,
                       "Predict this run's profile, and score the prediction on it");
        arguments.word("--model", names, model_,
                       "saturation, queue, limiter, collapse, pool, lti or impulse (the best)");
        arguments.number("--capacity", "Q", capacity_, 0.001, limits::rate_per_s,
                         "The most VUs that the server completes in a second");
        arguments.number("--queue", "N", queue_, 0, 1e9, "How many VUs can wait; for a limiter, its burst");
        arguments.number("--latency-ms", "MS", latency_ms_, 0.001, 1000 * limits::timeout_s,
                         "The median latency under light load");
        arguments.number("--timeout", "SECONDS", timeout_s_, limits::min_timeout_s, limits::timeout_s,
                         "The client's timeout (FILE's, or 10)");
        arguments.integer("--retries", retries_, 0, limits::retries,
                          "How often the client sends a failed request again (FILE's, or 0)");
        arguments.number("--lti-delay", "SECONDS", lti_delay_s_, 0, limits::duration_s,
                         "The LTI model's delay (when the load first reaches Q)");
        arguments.text("--csv", "FILE", csv_, "Write the prediction, one row a second");
        arguments.json(json_);
    }

    Result<Exit> run() override {
        return read_file()
            .and_then([&] {
                return check_outputs(files_read_by(plan_) << file_.value_or("") << against_.value_or(""),
                                     {csv_});
            })
            .and_then([&] { return choose_load(); })
            .and_then([&] { return fitted_ ? fit_to_run() : assume(); })
            .and_then([&](Predictor predictor) { return write(with_flags(std::move(predictor))); })
            .map([] { return Exit::Done; });
    }

private:
    Result<> read_file() {
        if (!file_) {
            return {};
        }
        if (kind_of_file(*file_) == FileKind::Plan) {
            QStringList warnings;
            return load_plan(*file_, &warnings).map([&](const Plan& plan) {
                std::ranges::for_each(warnings + unused_keys(plan), warn);
                plan_ = plan;
                rates_ = total_profile(plan);
            });
        }
        return input_.read(*file_).map([&](const SharedReport& report) {
            fitted_ = report;
            plan_ = report->run.plan;
            rates_ = report->run.profile;
        });
    }

    Result<> choose_load() {
        if (profile_ && against_) {
            return bad_input(QObject::tr("--against brings its own profile. Leave out --profile."));
        }
        if (profile_) {
            return rate_profile_from_flag(*profile_).map(
                [&](Profile profile) { rates_ = std::move(profile); });
        }
        if (against_) {
            return load_run(*against_).map(analyse).and_then([&](const SharedReport& report) -> Result<> {
                if (unit_of(report->run.plan) != Unit::Rate) {
                    return tl::unexpected(located_in(*against_, predictor_of(*report).error()));
                }
                measured_ = report;

                rates_ = report->run.profile.cut_at(report->run.info.duration_s);
                return {};
            });
        }
        if (!file_ || unit_of(plan_) != Unit::Rate) {
            return bad_input(QObject::tr("Give the VU/s to predict, as in --profile 0:0,60:500."));
        }
        return check_has_load(rates_);
    }

    Result<Predictor> fit_to_run() const {
        auto predictor =
            predictor_of(*fitted_).map_error([&](const Error& error) { return located_in(*file_, error); });
        if (predictor && capacity_ && !fitted_->verdict.breaking_point) {
            return assume(fitted_->verdict.light_ms);
        }
        if (predictor && model_ &&
            std::ranges::count(predictor->fits, find_model(*model_), &Fit::model) == 0) {
            return bad_input(QObject::tr("%1 never broke, so the %2 model cannot be fitted to it. Leave out "
                                         "--model, or add --capacity.")
                                 .arg(*file_, *model_));
        }
        return predictor.map([&](const Predictor& fitted) {
            const auto& light = fitted_->verdict.light_ms;
            const Fit& chosen = model_ && !find_model(*model_)->is_lti
                                    ? *std::ranges::find(fitted.fits, find_model(*model_), &Fit::model)
                                    : fitted.fits.front();
            return altered(fitted, {.capacity = capacity_ ? *capacity_ / chosen.parameters.capacity : 1,
                                    .latency = latency_ms_ && light ? *latency_ms_ / light->p50 : 1});
        });
    }

    Result<Predictor> assume(std::optional<LatencyFigures> light = {}) const {
        if (!capacity_) {
            return bad_input(QObject::tr("Give --capacity, or a run to fit the models to."));
        }
        if (model_ == "impulse" || model_ == "collapse" || (model_ == "pool" && !latency_ms_)) {
            return bad_input(
                model_ == "pool"
                    ? QObject::tr("A pool's size follows from its latency. Add --latency-ms.")
                    : QObject::tr(
                          "The %1 model has to be fitted. Give a run that reached its breaking point.")
                          .arg(*model_));
        }
        Parameters parameters{.capacity = *capacity_, .light_ms = light};
        if (const auto& ms = latency_ms_) {
            parameters.light_ms = LatencyFigures{*ms, *ms, *ms, *ms, *ms, *ms, *ms, *ms};
        }
        Predictor predictor = assuming(*capacity_);
        predictor.fits.front().parameters = parameters;
        if (const Model* model = find_model(model_.value_or(
                queue_ || client().most_insistent().retry.times > 0 ? "queue" : "saturation"));
            !model->free.empty()) {
            parameters.workers = model_ == "pool" ? *capacity_ * *latency_ms_ / 1000 : parameters.workers;
            predictor.fits.insert(predictor.fits.begin(), {model, parameters});
        }
        return predictor;
    }

    Predictor with_flags(Predictor predictor) const {
        for (auto& [model, parameters, ruled_out] : predictor.fits) {
            for (const auto member : {&Parameters::queue, &Parameters::burst}) {
                if (queue_ && std::ranges::count(model->free, member) > 0) {
                    parameters.*member = *queue_;
                }
            }
            if (lti_delay_s_ && model == find_model("lti")) {
                parameters.lti_delay_s = lti_delay_s_;
            }
        }
        return predictor;
    }

    Client client() const {
        Plan plan = measured_ ? measured_->run.plan : file_ ? plan_ : make_plan({{Request()}});
        set_patience(plan, timeout_s_, retries_);
        return Client(plan);
    }

    Result<> write(const Predictor& predictor) const {
        Prediction prediction = predict(predictor, rates_, client());
        std::vector<Simulation>& all = prediction.simulations;
        std::ranges::stable_partition(all,
                                      [&](const Simulation& each) { return model_ == each.model->name; });
        for (Simulation& each : all) {
            each.score = measured_ ? score_of(each, measured_->run, measured_->server) : std::nullopt;
        }
        const QJsonObject object = prediction_json(predictor, rates_, prediction);
        if (json_ && prediction.unknown_from_s) {
            warn(object["sentence"].toString());
        }
        return (csv_ ? write_file(*csv_, prediction_csv(rates_, prediction)) : Result<>()).and_then([&] {
            return json_ ? print(object) : print(prediction_text(predictor, rates_, prediction));
        });
    }

    std::optional<QString> file_;
    ResultsInput input_;
    std::optional<QString> profile_;
    std::optional<QString> against_;
    std::optional<QString> model_;
    std::optional<double> capacity_;
    std::optional<double> queue_;
    std::optional<double> latency_ms_;
    std::optional<double> timeout_s_;
    std::optional<int> retries_;
    std::optional<double> lti_delay_s_;
    std::optional<QString> csv_;
    bool json_ = false;

    Plan plan_;
    /// The load to predict.
    Profile rates_;
    SharedReport fitted_;
    SharedReport measured_;
};

} // namespace

std::unique_ptr<Command> make_predict_command() {
    return std::make_unique<PredictCommand>();
}

} // namespace kneepoint
