#pragma once

#include "core/engine/compiled_stream.h"
#include "core/engine/data_rows.h"
#include "core/engine/operation.h"
#include "core/engine/redirect.h"
#include "core/engine/request_template.h"
#include "core/engine/resource_filter.h"
#include "core/engine/response_checks.h"
#include "core/engine/shared_state.h"
#include "core/net/endpoint.h"
#include "core/plan/secret_cells.h"
#include "core/script/compiled_script.h"

namespace kneepoint {

struct CompiledSocket {
    bool keeps_open = false;
    std::map<std::string, std::string, std::less<>> replies;
    /// One of its steps awaits without sending, and so may take a message that came before it.
    bool keeps_inbox = false;
    /// The values that opening it and its `once` steps give, which stay with a socket that is kept open.
    std::vector<std::size_t> kept_values;
};

struct CompiledMessage {
    bool sends = true;
    bool is_binary = false;
    /// Chooses the message to await. Without it the step only sends.
    std::optional<ResponseChecks> filter;
};

struct CompiledStep {
    NodeId node = NodeId::None;
    /// An index into `CompiledPlan::endpoints`.
    std::size_t endpoint = 0;
    RequestTemplate request;
    /// Prebuilt if the request has no placeholders. A VU with cookies still builds its own.
    std::optional<Message> message;
    ResponseChecks checks;
    Response::Keep keep = Response::Keep::Nothing;
    bool follows_redirects = false;
    RedirectRules redirect_rules;
    /// An index into `CompiledPlan::timeouts`.
    std::size_t timeout = 0;
    RetryPolicy retry;
    std::optional<ResourceFilter> resources;
    /// Its own think time, and the pauses that follow it in a pass.
    Think pauses_left;
    std::optional<CompiledStream> stream;
    std::optional<CompiledSocket> socket;
    std::optional<CompiledMessage> socket_message;
};

/// One scenario, or the set-up.
struct Flow {
    /// Its first operation, and its first request.
    std::size_t start = 0;
    std::size_t first_step = 0;
    /// How many times one VU runs the steps.
    int passes = 1;
    /// A concurrent user leaves for good after this many VUs.
    std::optional<int> max_vus;
    /// The operation after its last `once` step, if it has any.
    std::optional<std::size_t> past_once;
    bool keeps_cookies = false;
    bool starts_together = false;
    Scenario::AfterFailure after_failure = Scenario::AfterFailure::NextPass;
    /// A user may leave before the profile says so.
    bool loses_users = false;
    /// A concurrent user has something to take into its next pass.
    bool keeps_sessions = false;
    std::size_t loops = 0;
    /// The data files of which each VU, or each user, is dealt a row.
    std::vector<std::size_t> dealt_data;
    /// All the pauses of a mean pass, without those of `once` steps.
    double pauses_s = 0;
    bool opens_sockets = false;
};

struct CompiledData {
    DataSource source;
    DataTable table;
    SecretCells secret_cells;
    /// For each column, the index of its value.
    std::vector<std::size_t> values;
    /// For each flow. Flows that share a cursor have the same one.
    std::vector<std::shared_ptr<DataRows>> rows;
};

/// A plan made ready to send: names resolved, secrets filled in and requests built once. Workers only read
/// it.
struct CompiledPlan {
    std::vector<Endpoint> endpoints;
    /// Makes endpoints for the origins that redirects lead to.
    std::optional<EndpointMaker> other_origins;
    /// The set-up's steps come last.
    std::vector<CompiledStep> steps;
    std::vector<Operation> operations;
    std::vector<CompiledScript> scripts;
    /// One per scenario, followed by the set-up's flow if there is one.
    std::vector<Flow> flows;
    std::size_t scenarios = 1;
    /// The weighted round robin of scenario indices, for scenarios that share a profile.
    std::vector<std::uint16_t> round_robin;
    int machines = 1;
    /// After this many VUs of each machine, the machines swap their places in the round robin.
    std::int64_t turns_per_place = 1;
    std::vector<CompiledData> data;
    /// What a VU starts with.
    Values initial_values;
    std::size_t pace_clocks = 0;
    std::shared_ptr<SharedState> shared;
    /// Of the VUs' choices, and of their generated values.
    std::uint64_t choice_seed = 0;
    std::uint64_t value_seed = 0;
    std::shared_ptr<Logins> logins = std::make_shared<Logins>();
    bool logs_in_each_row = false;
    /// Values to mask in examples of failures.
    QStringList secrets;
    /// Each different one of the steps'.
    std::vector<Nanos> timeouts;
    std::optional<Nanos> grace;
    std::optional<Profile> body_bytes;
    bool connection_per_vu = false;
    bool counts_steps = false;

    bool has_setup() const { return flows.size() > scenarios; }
    std::size_t flow_for(std::int64_t number) const {
        // Each machine would otherwise send only some of the scenarios, with only its own data rows.
        const std::int64_t turn = number / machines;
        return round_robin[(turn * machines + (number + turn / turns_per_place) % machines) %
                           round_robin.size()];
    }
};

/// Reads the plan's files, and blocks while host names are resolved. It sends nothing but gRPC's reflection.
/// With `allowed_hosts`, a plan that names any other host is refused, and so are redirects to one.
Result<CompiledPlan> compile_plan(const Plan& plan, const QProcessEnvironment& environment,
                                  const StopFlag& stop, const QStringList& allowed_hosts = {},
                                  Share machine = {});

/// Sentences on what the load met so far: addresses that were left out, and data rows that were stray or ran
/// out.
QStringList notes_of(const CompiledPlan& compiled);

} // namespace kneepoint
