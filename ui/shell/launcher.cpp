#include "ui/shell/launcher.h"

#include "core/base/format.h"
#include "core/plan/reach.h"
#include "core/plan/tree_edits.h"
#include "core/plan/validation.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/shell/demo_card.h"
#include "ui/shell/met_plans.h"
#include "ui/shell/preflight.h"
#include "ui/shell/search_dialog.h"
#include "ui/state/workspace.h"

namespace kneepoint {

Launcher::Launcher(Workspace& workspace, DemoCard& demo, QWidget* window)
    : QObject(window), workspace_(workspace), demo_(demo), window_(window) {
    connect(&workspace_, &Workspace::leave_to_send_asked, this, [this](const std::function<void()>& send) {
        if (is_ready([](const Plan&) { return Result<>(); })) {
            send();
        }
    });
}

bool Launcher::is_ready(const std::function<Result<>(const Plan&)>& check) {
    finish_typing();
    Document& document = workspace_.document();
    if (const Result<> checked = document.check_drafts().and_then([&] { return check(document.plan()); });
        !checked) {
        emit failed(checked.error());
        return false;
    }
    return is_met() && prepare(document.plan(), document.environment);
}

bool Launcher::prepare(const Plan& plan, QProcessEnvironment& environment) {
    std::vector<Monitor>& implied = workspace_.watching.implied_monitors;
    implied.clear();
    if (std::ranges::any_of(load_requests(plan),
                            [&](const Node* step) { return step->request().url.startsWith(demo_.url()); }) ||
        std::ranges::count(variables_of(plan), Value(demo_.url().chopped(1)), &Value::Member::value) > 0) {
        demo_.switch_on();
        implied.push_back({.url = demo_.url() + "metrics", .name = tr("Demo server")});
    }
    return gather_secrets(window_, plan, environment,
                          workspace_.uses_agents() ? workspace_.agents_variables : QStringList());
}

bool Launcher::is_met() {
    Document& document = workspace_.document();
    document.is_received =
        document.is_received && !may_use_plan(window_, document.plan(),
                                              document.path().isEmpty() ? document.name() : document.path());
    return !document.is_received;
}

bool Launcher::may_send(const QString& load) {
    const Document& document = workspace_.document();
    return may_load_hosts(window_, document.plan(), document.environment, load);
}

void Launcher::rerun(int times) {
    const SharedReport report = workspace_.chosen_run();
    const Plan& plan = report->run.plan;
    if (report->run.info.imported) {
        tell(window_, "Kneepoint",
             tr("These are JMeter's results, which hold no requests to send. Import its plan, the JMX file, "
                "to run it."));
        return;
    }
    // A secret that was typed for the open plan must not reach another plan's host.
    const Document& document = workspace_.document();
    const auto hosts_of = [](const Plan& each) {
        const Reach reach = reach_of(each);
        return reach.hosts + reach.monitored_hosts;
    };
    QProcessEnvironment environment = hosts_of(plan) == hosts_of(document.plan())
                                          ? document.environment
                                          : QProcessEnvironment::systemEnvironment();
    const bool is_own = workspace_.history().index_of(workspace_.run_path()).isValid();
    if (!workspace_.is_busy() && (is_own || may_use_plan(window_, plan, workspace_.run_path())) &&
        prepare(plan, environment) && may_load_hosts(window_, plan, environment, describe_load(plan)) &&
        may_run_commands(window_, plan)) {
        emit run_starting();
        workspace_.start_run({plan, report->run.info.name, environment, times});
    }
}

void Launcher::run() {
    if (workspace_.is_busy() || !is_ready(check_plan)) {
        return;
    }
    const Plan plan = workspace_.document().plan();
    if (may_send(describe_load(plan)) && may_run_commands(window_, plan)) {
        emit run_starting();
        workspace_.start_run({plan, workspace_.run_name(), workspace_.document().environment});
    }
}

void Launcher::search() {
    if (workspace_.is_busy() || !is_ready(check_settings)) {
        return;
    }
    const Plan& plan = workspace_.document().plan();
    const auto& known = workspace_.predictor();
    const bool has_capacity = known && std::isfinite(known->capacity());
    const auto options = ask_search_options(
        window_, longest_think_s(plan), workspace_.proposed_ceiling(),
        has_capacity ? tr("The run \"%1\" broke at %2 VU/s, so the ceiling starts at three times that.")
                           .arg(known->source.simplified(), format_number(known->capacity()))
                     : QString());
    if (options && may_send(load_of_up_to(options->max_rate, options->max_rate * options->longest_s()))) {
        emit run_starting();
        workspace_.experiments().start_search(*options);
    }
}

void Launcher::test_linearity(const LinearityOptions& options) {
    if (!workspace_.is_busy() && is_ready(check_settings) &&
        may_send(load_of_up_to(options.rate, options.max_vus()))) {
        workspace_.experiments().start_linearity(options);
    }
}

void Launcher::test_recovery(const RecoveryOptions& options) {
    if (!workspace_.is_busy() && is_ready(check_settings) &&
        may_send(load_of_up_to(options.max_rate, options.max_rate * options.longest_s()))) {
        workspace_.experiments().start_recovery(options);
    }
}

void Launcher::benchmark(const std::vector<Variant>& variants, const BenchOptions& options) {
    const QString load = tr("%1 concurrent users, as fast as the server responds").arg(options.users);
    for (const Variant& variant : variants) {
        if (const auto checked = check_settings(variant.plan); !checked) {
            emit failed(checked.error());
            return;
        }
        if (workspace_.is_busy() ||
            !(variant.path.isEmpty() ? is_met() : may_use_plan(window_, variant.plan, variant.path)) ||
            !gather_secrets(window_, variant.plan, workspace_.document().environment) ||
            !may_load_hosts(window_, variant.plan, workspace_.document().environment, load)) {
            return;
        }
    }
    workspace_.experiments().start_benchmark(variants, options);
}

void Launcher::try_once(NodeId up_to) {
    // What is wrong further on must not keep the user from seeing this step's response.
    const auto check = [up_to](const Plan& plan) {
        return check_settings(up_to == NodeId::None ? plan : plan_up_to(plan, up_to));
    };
    if (!workspace_.is_busy() && !workspace_.trial().is_busy() && is_ready(check)) {
        emit trial_starting();
        workspace_.trial().start(up_to);
    }
}

} // namespace kneepoint
