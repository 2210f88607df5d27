#include "app/cli/console.h"
#include "app/cli/level_input.h"
#include "app/cli/monitor_options.h"
#include "app/cli/nats_options.h"
#include "app/cli/report_output.h"
#include "app/cli/saved_output.h"
#include "app/cli/target_options.h"
#include "core/base/format.h"
#include "core/base/quantities.h"
#include "core/cluster/messages.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/plan/validation.h"
#include "core/platform/system.h"
#include "core/run/execute.h"
#include "core/run/output_paths.h"
#include "core/store/history.h"

#include <QProcess>

namespace kneepoint {
namespace {

class RunCommand final : public Command {
public:
    const char* name() const override { return "run"; }

    void declare(Arguments& arguments) override {
        arguments.describe(
            "Send a load profile to a server, and report its breaking point",
            "  kneepoint run localhost:8080 --profile 0:0,30:800\n"
            "  kneepoint run localhost:8080 --profile 0:0,30:800 --monitor localhost:9100/metrics\n"
            "  kneepoint run plan.json --out today.kneepoint --csv today.csv\n"
            "  kneepoint run localhost:8080/orders --profile 0:50,60:50 --body '{\"item\": 1}' \\\n"
            "      --header 'Content-Type: application/json' --json\n"
            "  kneepoint run localhost:8080 --unit users --profile 0:1,60:200 --think 0.5-1.5\n"
            "  kneepoint run localhost:8080/upload --unit bytes --rate 20 --profile 0:0,60:5MB\n"
            "  kneepoint run localhost:8080 --profile 0:200,60:200 --command '20:kill 4242' "
            "--allow-commands\n\n"
            "Flags override the plan. Ctrl-C ends the run and keeps its results.");
        arguments.text("--profile", "P", profile_, profile_help);
        arguments.word("--unit", unit_keys(), unit_,
                       "What the levels are: VU/s, concurrent users, or the size of the body (rate)");
        arguments.flag(
            "--steer", steer_,
            "Read levels from standard input during the run, one per line; \"plan\" resumes the profile");
        arguments.number("--rate", "R", rate_, 0.001, limits::rate_per_s,
                         "The steady VU/s, where the body grows");
        arguments.word("--arrivals", {"even", "poisson"}, arrivals_, "How VUs are spaced (even)");
        arguments.number("--expected-rate", "R", expected_rate_, 0.001, limits::rate_per_s,
                         "The VU/s that you expect, for the headroom");
        target_.declare(arguments);
        monitors_.declare(arguments);
        arguments.texts("--marker", "TIME:NAME", markers_,
                        "An event whose dip and recovery are reported. May be repeated");
        arguments.texts("--command", "'TIME:COMMAND'", commands_,
                        "An event that runs a local program, with no shell. May be repeated");
        arguments.flag("--allow-commands", options_.allow_commands, "Let events run their commands");
        nats_.declare(arguments, "Send from the agents on this NATS server");
        arguments.integer("--agents", agent_count_, 1, cluster::max_agents,
                          "How many of them (all that are idle)");
        arguments.text("--predict-from", "RUN", predict_from_,
                       "Freeze this run's prediction first, and score it");
        arguments.text(
            "--out", "RUN.kneepoint", out_,
            "Store the run here (in the window's history). A run that it replaces goes to the history");
        arguments.text("--name", "TEXT", name_,
                       "The stored run's name. The history never prunes a named run");
        output_.declare(arguments);
    }

    Result<Exit> run() override {
        const auto plan = target_.plan(unit_ == "bytes", [&](Plan given) {
            return monitors_.apply_to(std::move(given))
                .and_then([&](Plan watched) { return with_load(std::move(watched)); })
                .and_then([&](Plan loaded) { return with_events(std::move(loaded)); });
        });
        const auto ready = plan.and_then([&](const Plan& whole) { return freeze_prediction(whole); })
                               .and_then([&] { return choose_agents(); })
                               .and_then([&] { return check_outputs(inputs(*plan), output_.files(), out_); })
                               .and_then([&] { return monitors_.start_endpoint(); });
        if (!ready) {
            return failure_of(ready);
        }

        options_.name = name_.value_or(target_.name());
        options_.storing = store_options(!out_, name_.has_value());
        options_.store_path = out_ ? *out_ : new_run_path(history_folder(), name_.has_value());
        const StopFlag& interrupted = catch_interrupts();
        const auto outcome = [&] {
            const ProgressLine line;
            std::optional<LevelInput> input;
            RunOptions options = options_;
            options.manual_level = steer_ ? input.emplace(*plan).level() : nullptr;
            options.watching.endpoint = *ready;
            return execute_run(*plan, options, interrupted, [](const SharedReport& report) {
                ProgressLine::show(progress_text(*report));
            });
        }();
        if (!outcome) {
            output_.write_failure(masked(options_.name, secrets_of(*plan, options_.environment)),
                                  outcome.error());
            return interrupted ? Result<Exit>(Exit::Interrupted)
                               : tl::unexpected(target_.located(outcome.error()));
        }
        const Result<Exit> written = output_.write(*outcome->report, outcome->stored);
        prune_history_after(outcome->stored);
        if (*ready) {
            (*ready)->await_next_scrape(interrupted);
        }
        if (const Result<> saved = check_saved(outcome->stored, out_.has_value()); !saved) {
            return failure_of(saved);
        }
        const std::vector<AgentRecord>& agents = outcome->report->run.info.agents;
        if (!interrupted && !agents.empty() && std::ranges::all_of(agents, [](const AgentRecord& each) {
                return each.lost_from_s.has_value();
            })) {
            return cannot_run(QObject::tr("Every agent was lost before the end, so the run is incomplete."));
        }
        if (had_endless_script(outcome->report->run.totals)) {
            return cannot_run(QObject::tr("A script did not end, so the run is incomplete."));
        }
        return written && interrupted ? Exit::Interrupted : written;
    }

private:
    QStringList inputs(const Plan& plan) const {
        return QStringList{target_.file(), predict_from_.value_or("")} + files_read_by(plan) +
               files_read_by(nats_.options().value_or(NatsOptions()));
    }

    Result<Plan> with_load(Plan plan) const {
        plan.expected_rate = expected_rate_ ? expected_rate_ : plan.expected_rate;
        if (!profile_ && target_.file().isEmpty()) {
            return bad_input(
                QObject::tr("A URL needs --profile. --profile 0:0,60:500 ramps to 500 VU/s in a minute."));
        }
        const Unit unit = unit_ ? static_cast<Unit>(unit_keys().indexOf(*unit_)) : unit_of(plan);
        const bool in_bytes = unit == Unit::Bytes;
        if (in_bytes && steer_) {
            return bad_input(
                QObject::tr("--steer sets VU/s or users, not the size of a body. Leave it out."));
        }
        if (unit == Unit::Users && arrivals_) {
            return bad_input(QObject::tr(
                "--arrivals spaces a rate. Concurrent users are spaced by --think, as in --think 1-3."));
        }
        const BodySizeLoad* growing = in_bytes ? growing_body(plan) : nullptr;
        const std::optional<double> rate = rate_ || growing == nullptr ? rate_ : growing->rate_per_s;
        if (in_bytes != rate.has_value()) {
            return bad_input(QObject::tr("--unit bytes and --rate go together: the body grows along the "
                                         "profile, at that steady rate."));
        }
        const bool has_users = std::ranges::any_of(load_streams(plan), &LoadStream::closed);
        if (!profile_ && (unit != unit_of(plan) || (unit_ == "rate" && has_users))) {
            return bad_input(QObject::tr("--unit differs from the plan's unit, so its points would change "
                                         "their meaning. Give --profile too."));
        }
        if (!in_bytes && profile_ && profile_->contains('b', Qt::CaseInsensitive)) {
            return bad_input(QObject::tr("--profile has sizes in it. Add --unit bytes and --rate."));
        }
        if (has_own_loads(plan) && !profile_ && steer_) {
            return bad_input(QObject::tr("--steer needs scenarios that share one profile. Give --profile."));
        }
        const Result<Profile> curve = profile_ ? profile_from_flag(*profile_) : curve_of(plan.load);
        if (!curve) {
            return failure_of(curve);
        }
        if (profile_ || !has_own_loads(plan)) {
            share_load(plan, make_load(unit, *curve, shared_arrivals_of(plan), rate.value_or(0)));
        }
        if (arrivals_) {
            set_spacing(plan, *arrivals_ == "poisson" ? Spacing::Poisson : Spacing::Even);
        }
        return plan;
    }

    Result<Plan> with_events(Plan plan) const {
        for (const QStringList* texts : {&markers_, &commands_}) {
            for (const QString& text : *texts) {
                const auto time_s = parse_duration(text.section(':', 0, 0));
                const QString rest = text.section(':', 1).trimmed();
                if (!time_s || (texts == &commands_ && rest.isEmpty())) {
                    return bad_input(
                        QObject::tr(
                            "\"%1\" is not an event. Write --marker 20:restart, or --command '20:kill 4242'.")
                            .arg(text));
                }
                add_event(plan, {*time_s, rest,
                                 texts == &commands_ ? QProcess::splitCommand(rest) : QStringList()});
            }
        }
        return check_plan(plan).map([&] { return plan; }).map_error([&](const Error& error) {
            return target_.file().isEmpty() || profile_ ? error : located_in(target_.file(), error);
        });
    }

    Result<> choose_agents() {
        const auto nats = nats_.options();
        if (nats ? steer_ : agent_count_.has_value()) {
            return bad_input(
                nats ? QObject::tr("--steer works on one machine only. Leave out either it or --nats.")
                     : QObject::tr("--agents needs --nats, with the URL of their NATS server."));
        }
        if (nats) {
            options_.agents = {*nats, agent_count_};
        }
        return {};
    }

    Result<> freeze_prediction(const Plan& plan) {
        if (!predict_from_) {
            return {};
        }
        if (unit_of(plan) != Unit::Rate) {
            return bad_input(
                QObject::tr("The models predict rates, not users or body sizes. Leave out --predict-from."));
        }
        return load_run(*predict_from_)
            .map(analyse)
            .and_then([](const SharedReport& report) { return predictor_of(*report); })
            .map([&](const Predictor& predictor) { options_.forecast = predictor; });
    }

    TargetOptions target_;
    MonitorOptions monitors_;
    ReportOutput output_;
    NatsFlags nats_;
    std::optional<int> agent_count_;
    RunOptions options_;
    std::optional<QString> profile_;
    std::optional<QString> unit_;
    std::optional<double> rate_;
    std::optional<QString> arrivals_;
    std::optional<double> expected_rate_;
    QStringList markers_;
    QStringList commands_;
    std::optional<QString> predict_from_;
    std::optional<QString> out_;
    std::optional<QString> name_;
    bool steer_ = false;
};

} // namespace

std::unique_ptr<Command> make_run_command() {
    return std::make_unique<RunCommand>();
}

} // namespace kneepoint
