#include "ui/shell/launcher.h"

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
    : QObject(window), workspace_(workspace), demo_(demo), window_(window) {}

bool Launcher::is_ready(Result<> (*check)(const Plan&)) {
    finish_typing();
    Document& document = workspace_.document();
    if (const SharedReport& run = workspace_.chosen_run();
        run && run->run.info.imported && run->run.plan.scenarios == document.plan().scenarios) {
        tell(window_, "Kneepoint",
             tr("These are JMeter's results, which hold no requests to send. Import its plan, the JMX file, "
                "to run it."));
        return false;
    }
    if (const Result<> checked = document.check_input().and_then([&] { return check(document.plan()); });
        !checked) {
        emit failed(checked.error());
        return false;
    }
    if (!is_met()) {
        return false;
    }
    if (std::ranges::any_of(load_requests(document.plan()),
                            [&](const Node* step) { return step->request().url.startsWith(demo_.url()); }) ||
        std::ranges::count(document.plan().variables, Value(demo_.url().chopped(1)), &Value::Member::value) >
            0) {
        demo_.switch_on();
    }
    return gather_secrets(window_, document.plan(), document.environment,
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

void Launcher::run(int times) {
    const Plan& plan = workspace_.document().plan();
    if (!workspace_.is_busy() && is_ready(check_plan) && may_send(describe_load(plan)) &&
        may_run_commands(window_, plan)) {
        emit run_starting();
        workspace_.start_run(times);
    }
}

void Launcher::search() {
    const auto options = !workspace_.is_busy() && is_ready(check_settings)
                             ? ask_search_options(window_, longest_think_s(workspace_.document().plan()))
                             : std::nullopt;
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

void Launcher::try_once() {
    if (!workspace_.trial().is_busy() && is_ready(check_settings)) {
        emit trial_starting();
        workspace_.trial().start();
    }
}

} // namespace kneepoint
