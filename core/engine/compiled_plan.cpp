#include "core/engine/compiled_plan.h"

#include "core/engine/flow_compiler.h"
#include "core/plan/data_json.h"
#include "core/plan/parts.h"
#include "core/plan/plan_load.h"
#include "core/plan/secrets.h"
#include "core/plan/validation.h"

#include <QEventLoop>

#include <numeric>
#include <random>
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

Result<> read_data_files(const Plan& plan, CompiledPlan& compiled) {
    for (const DataSource& source : plan.data) {
        auto table = read_data_table(source);
        if (!table) {
            return bad_input(table.error().message, data_key(plan.data, compiled.data.size()) + ".file");
        }
        SecretCells secret_cells(*table);
        compiled.data.push_back({source, std::move(*table), std::move(secret_cells)});
    }
    return {};
}

void deal_rows(const Plan& plan, Share machine, CompiledPlan& compiled) {
    const bool has_users = std::ranges::any_of(load_streams(plan), &LoadStream::closed);
    for (CompiledData& data : compiled.data) {
        const DataSource& source = data.source;
        const bool is_unique = source.order == DataSource::Order::Unique;
        const bool has_logins = compiled.logs_in_each_row && &data == compiled.data.data();
        // An account that two machines used would be logged in twice, or be two users at once.
        const bool keeps_to_share = machine.stride > 1 && (has_users || has_logins || is_unique);
        const bool is_one_for_each_vu =
            source.per != DataSource::Per::Use && !is_stepped(plan, source) && !has_users;
        const DataRows::Options options{.name = plan.data.size() > 1 ? name_of(source) : QString(),
                                        .rows = data.table.rows(),
                                        .machine = machine,
                                        .keeps_to_share = keeps_to_share,
                                        .goes_by_number = compiled.scenarios == 1 && is_one_for_each_vu &&
                                                          !keeps_to_share && !is_unique,
                                        .scenarios = compiled.flows.size(),
                                        .order = source.order};
        for (std::size_t flow = 0; flow < compiled.flows.size(); ++flow) {
            data.rows.push_back(flow > 0 && source.cursor != DataSource::Cursor::Scenario
                                    ? data.rows.front()
                                    : std::make_shared<DataRows>(options));
        }
    }
}

/// With no seed, a second run asks for other items than the first, which a cache would remember.
void choose_seeds(const Plan& plan, CompiledPlan& compiled) {
    std::random_device entropy;
    const auto fresh = [&] { return std::uniform_int_distribution<std::uint64_t>()(entropy); };
    const std::optional<int> choices = plan.seed ? plan.seed : arrivals_of(plan).seed;
    compiled.choice_seed = choices ? *choices : fresh();
    compiled.value_seed = plan.seed ? ~compiled.choice_seed : fresh();
}

bool may_leave_origins(const CompiledStep& step) {
    return step.follows_redirects || step.resources;
}

} // namespace

Result<CompiledPlan> compile_plan(const Plan& plan, const QProcessEnvironment& environment,
                                  const StopFlag& stop, const QStringList& allowed_hosts, Share machine) {
    const auto scope =
        check_settings(plan).and_then([&] { return scope_of(variables_of(plan), environment); });
    auto endpoints =
        scope.and_then([&](const Scope&) { return EndpointMaker::of(plan, *scope, allowed_hosts); });
    if (!endpoints) {
        return failure_of(endpoints);
    }
    // On a thread that Qt did not start, sockets and lookups get no events until a QEventLoop has been
    // created.
    const QEventLoop gives_this_thread_events;
    const BodySizeLoad* growing = growing_body(plan);
    CompiledPlan compiled{.round_robin = weighted_round_robin(plan),
                          .machines = machine.stride,
                          .shared = std::make_shared<SharedState>(machine),
                          .logs_in_each_row = plan.setup.setup().per_data_row && !plan.setup.children.empty(),
                          .secrets = secrets_of(plan, environment),
                          .grace = plan.grace_s ? std::optional(from_seconds(*plan.grace_s)) : std::nullopt,
                          .body_bytes = growing != nullptr ? std::optional(growing->profile) : std::nullopt,
                          .connection_per_vu = plan.connection_per_vu,
                          .counts_steps = counts_steps(plan)};
    const std::int64_t round = std::max<std::int64_t>(1, std::ssize(compiled.round_robin));
    // Users stay with their scenario, so for them a swap would only upset the mix.
    compiled.turns_per_place =
        unit_of(plan.load) == Unit::Users ? INT64_MAX : round / std::gcd(round, machine.stride);
    choose_seeds(plan, compiled);
    StepCompiler steps(plan, *endpoints, stop, compiled);
    return read_data_files(plan, compiled)
        .and_then([&] { return compile_flows(plan, *scope, steps, compiled); })
        .and_then([&] {
            return std::ranges::none_of(compiled.steps, may_leave_origins)
                       ? Result<>()
                       : endpoints->for_other_origins().map(
                             [&](const EndpointMaker& maker) { compiled.other_origins = maker; });
        })
        .map([&] {
            deal_rows(plan, machine, compiled);
            return std::move(compiled);
        });
}

QStringList notes_of(const CompiledPlan& compiled) {
    QStringList notes = compiled.shared->notes();
    for (const CompiledData& data : compiled.data) {
        notes << data.table.warnings;
        for (const auto& rows : data.rows) {
            notes << rows->notes();
        }
    }
    for (const Endpoint& endpoint : compiled.endpoints) {
        notes << endpoint.addresses->notes();
    }
    const auto sends_blindly = [](const CompiledStep& step) {
        return step.socket_message && !step.socket_message->filter;
    };
    const auto awaits = [](const CompiledStep& step) {
        return step.socket_message && step.socket_message->filter;
    };
    if (std::ranges::any_of(compiled.steps, sends_blindly) && std::ranges::none_of(compiled.steps, awaits)) {
        notes << QObject::tr(
            R"(No step awaits a reply, so the run cannot tell how fast the server handled the messages. Add "await".)");
    }
    if (compiled.shared->had_idle_vu) {
        notes << QObject::tr("Some VUs took a way with no request, and count with a latency of 0. Go by the "
                             "steps' latencies.");
    }
    notes.removeDuplicates();
    return notes;
}

} // namespace kneepoint
