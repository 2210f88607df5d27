#include "core/engine/compiled_plan.h"

#include "core/plan/parts.h"
#include "core/plan/plan_load.h"
#include "core/plan/plan_texts.h"
#include "core/plan/secrets.h"
#include "core/plan/validation.h"

#include <QEventLoop>

#include <utility>

namespace kneepoint {
namespace {

/// Each turn goes to the scenario that is furthest behind its share, so that any run of consecutive VUs has
/// the planned mix.
std::vector<std::uint16_t> weighted_round_robin(const Plan& plan) {
    if (!has_shared_load(plan)) {
        return {};
    }
    const std::vector<double> shares = weights_of(plan);
    constexpr int longest = 20'000;
    std::vector<double> owed(shares.size());
    std::vector<std::uint16_t> round_robin;
    do {
        std::ranges::transform(owed, shares, owed.begin(), std::plus());
        const auto next = std::ranges::max_element(owed);
        *next -= 1;
        round_robin.push_back(static_cast<std::uint16_t>(next - owed.begin()));
    } while (std::ranges::max(owed) > 1e-9 && round_robin.size() < longest);
    return round_robin;
}

class Compiler {
public:
    Compiler(const Plan& plan, EndpointMaker endpoints, const StopFlag& stop, CompiledPlan& compiled)
        : plan_(plan), endpoints_(std::move(endpoints)), stop_(stop), compiled_(compiled) {}

    /// Compiles the requests below `parent` into the steps from `first` on. `scope` gains what they extract.
    Result<Flow> compile_flow(const Node& parent, std::size_t first, int loops, Scope& scope) {
        const std::vector<const Node*> requests = requests_in(parent);
        Flow flow{first, first + requests.size(), loops};
        for (std::size_t i = flow.first; i < flow.end; ++i) {
            const Node& node = *requests[i - first];
            auto step = compile_step(node, scope);
            if (!step) {
                return tl::unexpected(located(step.error(), node));
            }
            flow.has_once = flow.has_once || step->once;
            // Keep the headers for their cookies, but only where another request may follow.
            if (i + 1 < flow.end || &parent == &plan_.setup || step->follows_redirects || flow.has_once ||
                loops > 1) {
                step->keep = std::max(step->keep, Response::Keep::Headers);
            }
            compiled_.steps[i] = std::move(*step);
        }
        flow.uses_data = compiled_.logs_in_each_row && compiled_.data.rows() > 0;
        for (const Placeholder& placeholder : placeholders_in(parent)) {
            const auto value = scope.varying.find(placeholder.name);
            if (value != scope.varying.end() && std::cmp_less(value->second, compiled_.data.columns.size())) {
                flow.uses_data = true;
                if (const auto whole =
                        check_column(compiled_.data, static_cast<qsizetype>(value->second), plan_.data);
                    !whole) {
                    return failure_of(whole);
                }
            }
        }
        return flow;
    }

private:
    /// A key with a dot, such as `tls.ca_file`, is the plan's own.
    Error located(const Error& error, const Node& node) const {
        return error.field.contains('.')
                   ? error
                   : error_at(plan_, node.id, error.field.isEmpty() ? "url" : error.field, error);
    }

    Result<CompiledStep> compile_step(const Node& node, Scope& scope) {
        const Request& request = node.request();
        const auto text = RequestTemplate::compile(request, plan_, scope, bodies_);
        const auto checks = text.and_then(
            [&](const auto&) { return ResponseChecks::compile(request, scope, compiled_.value_count); });
        return checks.and_then([&](const auto&) { return endpoint_for(text->url(), request); })
            .map([&](std::size_t endpoint) {
                CompiledStep step{node.id,       endpoint,
                                  *text,         {},
                                  *checks,       checks->needs(),
                                  request.think, request.follow_redirects.value_or(plan_.follow_redirects),
                                  request.once};
                if (text->is_fixed()) {
                    std::mt19937_64 unused;
                    step.message = compiled_.endpoints[endpoint].message_for(*text->fill({{}, 0, unused}));
                }
                return step;
            });
    }

    Result<std::size_t> endpoint_for(const QUrl& url, const Request& request) {
        std::vector<Endpoint>& known = compiled_.endpoints;
        const std::size_t index =
            std::ranges::find_if(known, [&](const Endpoint& each) { return each.serves(url); }) -
            known.begin();
        return index < known.size()
                   ? index
                   : endpoints_.prepare(url, request, stop_).map([&](const Endpoint& endpoint) {
                         known.push_back(endpoint);
                         return index;
                     });
    }

    const Plan& plan_;
    EndpointMaker endpoints_;
    BodyStore bodies_;
    const StopFlag& stop_;
    CompiledPlan& compiled_;
};

Result<> compile_flows(const Plan& plan, Scope scope, const QStringList& allowed_hosts, const StopFlag& stop,
                       CompiledPlan& compiled) {
    const auto endpoints = EndpointMaker::of(plan, scope, allowed_hosts);
    if (!endpoints) {
        return failure_of(endpoints);
    }
    Compiler compiler(plan, *endpoints, stop, compiled);
    compiled.steps.resize(all_requests(plan).size());
    const auto setup = compiler.compile_flow(plan.setup, step_count(plan), 1, scope);
    if (!setup) {
        return failure_of(setup);
    }
    for (std::size_t i = 0; i < plan.scenarios.size(); ++i) {
        Scope own = scope;
        auto flow = compiler.compile_flow(plan.scenarios[i], i == 0 ? 0 : compiled.flows.back().end,
                                          passes_of(plan, i), own);
        if (!flow) {
            return failure_of(flow);
        }
        flow->max_vus = vus_per_user(plan, i);
        compiled.flows.push_back(*flow);
    }
    compiled.scenarios = compiled.flows.size();
    if (!plan.setup.children.empty()) {
        compiled.flows.push_back(*setup);
    }
    return std::ranges::none_of(compiled.steps, &CompiledStep::follows_redirects)
               ? Result<>()
               : endpoints->for_other_origins().map(
                     [&](const EndpointMaker& maker) { compiled.other_origins = maker; });
}

std::shared_ptr<DataRows> deal_rows(const Plan& plan, const CompiledPlan& compiled, Share machine) {
    const bool has_users = std::ranges::any_of(load_streams(plan), &LoadStream::closed);
    // An account that two machines used would be logged in twice, or be two users at once.
    const bool keeps_to_share =
        machine.stride > 1 && (has_users || (compiled.has_setup() && compiled.logs_in_each_row));
    return std::make_shared<DataRows>(
        DataRows::Options{.rows = compiled.data.rows(),
                          .machine = machine,
                          .keeps_to_share = keeps_to_share,
                          .goes_by_number = compiled.scenarios == 1 && !has_users && !keeps_to_share,
                          .scenarios = compiled.scenarios});
}

} // namespace

Result<CompiledPlan> compile_plan(const Plan& plan, const QProcessEnvironment& environment,
                                  const StopFlag& stop, const QStringList& allowed_hosts, Share machine) {
    auto scope = check_settings(plan).and_then([&] { return scope_of(plan.variables, environment); });
    auto data = scope.and_then([&](const Scope&) { return read_data_table(plan.data); });
    if (!data) {
        return failure_of(data);
    }
    // On a thread that Qt did not start, sockets and lookups get no events until a QEventLoop has been
    // created.
    const QEventLoop gives_this_thread_events;
    const BodySizeLoad* growing = growing_body(plan);
    CompiledPlan compiled{.round_robin = weighted_round_robin(plan),
                          .data = std::move(*data),
                          .logs_in_each_row = plan.setup.setup().per_data_row,
                          .secrets = secrets_of(plan, environment),
                          .timeout = from_seconds(plan.timeout_s),
                          .body_bytes = growing != nullptr ? std::optional(growing->profile) : std::nullopt,
                          .connection_per_vu = plan.connection_per_vu,
                          .counts_steps = counts_steps(plan)};
    for (const QString& column : compiled.data.columns) {
        // Spreadsheets capitalise headers, so ${user} finds the column User too.
        scope->varying[column] = compiled.value_count;
        scope->varying.emplace(column.toLower(), compiled.value_count++);
    }
    return compile_flows(plan, *scope, allowed_hosts, stop, compiled).map([&] {
        compiled.rows = deal_rows(plan, compiled, machine);
        return std::move(compiled);
    });
}

QStringList notes_of(const CompiledPlan& compiled) {
    QStringList notes = compiled.data.warnings + compiled.rows->notes();
    for (const Endpoint& endpoint : compiled.endpoints) {
        notes << endpoint.addresses->notes();
    }
    notes.removeDuplicates();
    return notes;
}

} // namespace kneepoint
