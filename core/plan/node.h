#pragma once

#include "core/plan/load.h"
#include "core/plan/request.h"

namespace kneepoint {

/// A scenario's share of the plan's load, against the weights of the others.
struct Weight {
    double value = 1;

    bool operator==(const Weight&) const = default;
};

/// One kind of visit. Each of its VUs goes through the node's children in order.
struct Scenario {
    /// A share of the plan's load, or a load of its own.
    std::variant<Weight, Load> share;
    /// A concurrent user leaves after this many VUs. A VU of a rate goes through the steps this often.
    std::optional<int> loops;
    /// The plan lists its requests with no scenario, so this one is neither named nor shown.
    bool is_implicit = false;

    /// Null for a scenario that has a weight.
    const Load* own_load() const { return std::get_if<Load>(&share); }
    /// 0 for a scenario that has a load of its own.
    double weight() const { return own_load() == nullptr ? std::get<Weight>(share).value : 0; }
    bool operator==(const Scenario&) const = default;
};

/// The node's children log in before the load. Their values and cookies go to the VUs.
struct Setup {
    bool per_data_row = false;
    std::optional<double> refresh_s;

    bool operator==(const Setup&) const = default;
};

/// One node of a plan's tree. A new kind of step is one more alternative of `content`.
struct Node {
    std::variant<Request, Scenario, Setup> content;
    QString name;
    std::vector<Node> children;
    /// Given by `link_nodes`, once the node is in a plan.
    NodeId id = NodeId::None;

    bool is_request() const { return std::holds_alternative<Request>(content); }

    // The node must be of that kind.
    const Request& request() const { return std::get<Request>(content); }
    Request& request() { return std::get<Request>(content); }
    const Scenario& scenario() const { return std::get<Scenario>(content); }
    Scenario& scenario() { return std::get<Scenario>(content); }
    const Setup& setup() const { return std::get<Setup>(content); }
    Setup& setup() { return std::get<Setup>(content); }

    bool operator==(const Node&) const = default;
};

/// The node's name. A request with none is known by its method and URL.
QString written_label_of(const Node& node);
/// The same for showing: without secrets, or query values that may be private.
QString label_of(const Node& node);
/// The same on one line, and with only the path of a URL.
QString brief_label_of(const Node& node);

} // namespace kneepoint
