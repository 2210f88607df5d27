#pragma once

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
    /// Built once, where it has no gap. A VU with cookies builds its own all the same.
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
    /// How often one VU goes through them.
    int loops = 1;
    /// A concurrent user leaves for good after this many VUs.
    std::optional<int> max_vus;
    /// Its users keep their values and cookies from VU to VU.
    bool has_once = false;
};

/// A plan made ready to send: names resolved, secrets filled in and requests built once. Workers only read
/// it.
struct CompiledPlan {
    std::vector<Endpoint> endpoints;
    /// For the origins that redirects lead to.
    std::optional<EndpointMaker> other_origins;
    /// The set-up's come last.
    std::vector<CompiledStep> steps;
    /// The set-up's comes last, if there is one.
    std::vector<Flow> flows;
    std::size_t scenarios = 1;
    /// Which scenario each VU in turn takes, where they share a profile.
    std::vector<std::uint16_t> round_robin;
    DataTable data;
    std::size_t value_count = 0;
    std::shared_ptr<Logins> logins = std::make_shared<Logins>();
    bool logs_in_each_row = false;
    /// What no example of a failure may show.
    QStringList secrets;
    Nanos timeout{};
    std::optional<Profile> body_bytes;
    bool connection_per_vu = false;
    bool counts_steps = false;

    bool has_setup() const { return flows.size() > scenarios; }
    std::size_t flow_for(std::int64_t number) const { return round_robin[number % round_robin.size()]; }
};

/// Reads the plan's files, and blocks while names are resolved. It sends no request. With `allowed_hosts`, it
/// refuses a plan that names another, and redirects lead to no other.
Result<CompiledPlan> compile_plan(const Plan& plan, const QProcessEnvironment& environment,
                                  const StopFlag& stop, const QStringList& allowed_hosts = {});

} // namespace kneepoint
