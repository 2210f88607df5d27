#pragma once

#include "core/engine/data_rows.h"
#include "core/engine/request_template.h"
#include "core/engine/response_checks.h"
#include "core/net/endpoint.h"
#include "core/plan/data_table.h"

namespace kneepoint {

struct CompiledStep {
    NodeId node = NodeId::None;
    /// An index into `CompiledPlan::endpoints`.
    std::size_t endpoint = 0;
    RequestTemplate request;
    /// Prebuilt if the request has no placeholders. A VU with cookies still builds its own.
    std::optional<Message> message;
    ResponseChecks checks;
    Response::Keep keep = Response::Keep::Nothing;
    Think think;
    bool follows_redirects = false;
    bool once = false;
};

/// The steps of one scenario, or of the set-up.
struct Flow {
    std::size_t first = 0;
    std::size_t end = 0;
    /// How many times one VU runs the steps.
    int loops = 1;
    /// A concurrent user leaves for good after this many VUs.
    std::optional<int> max_vus;
    /// The flow has `once` steps, so its users keep their values and cookies from VU to VU.
    bool has_once = false;
    /// Its VUs take data rows.
    bool uses_data = false;
};

/// A plan made ready to send: names resolved, secrets filled in and requests built once. Workers only read
/// it.
struct CompiledPlan {
    std::vector<Endpoint> endpoints;
    /// Makes endpoints for the origins that redirects lead to.
    std::optional<EndpointMaker> other_origins;
    /// The set-up's steps come last.
    std::vector<CompiledStep> steps;
    /// One per scenario, followed by the set-up's flow if there is one.
    std::vector<Flow> flows;
    std::size_t scenarios = 1;
    /// The weighted round robin of scenario indices, for scenarios that share a profile.
    std::vector<std::uint16_t> round_robin;
    DataTable data;
    std::shared_ptr<DataRows> rows;
    std::size_t value_count = 0;
    std::shared_ptr<Logins> logins = std::make_shared<Logins>();
    bool logs_in_each_row = false;
    /// Values to mask in examples of failures.
    QStringList secrets;
    Nanos timeout{};
    std::optional<Profile> body_bytes;
    bool connection_per_vu = false;
    bool counts_steps = false;

    bool has_setup() const { return flows.size() > scenarios; }
    std::size_t flow_for(std::int64_t number) const { return round_robin[number % round_robin.size()]; }
};

/// Reads the plan's files, and blocks while host names are resolved. Sends no request. With `allowed_hosts`,
/// a plan that names any other host is refused, and so are redirects to one.
Result<CompiledPlan> compile_plan(const Plan& plan, const QProcessEnvironment& environment,
                                  const StopFlag& stop, const QStringList& allowed_hosts = {},
                                  Share machine = {});

/// Sentences on what the load met so far: addresses that were left out, and data rows that were stray or ran
/// out.
QStringList notes_of(const CompiledPlan& compiled);

} // namespace kneepoint
