#pragma once

#include "core/plan/load.h"
#include "core/plan/steps.h"

namespace kneepoint {

/// A scenario's share of the plan's load, against the weights of the others.
struct Weight {
    double value = 1;

    bool operator==(const Weight&) const = default;
};

/// One kind of visit. Each of its VUs goes through the node's children in order.
struct Scenario {
    /// What follows when a failure has ended a VU.
    enum class AfterFailure { NextPass, Leave, EndRun };

    /// A share of the plan's load, or a load of its own.
    std::variant<Weight, Load> share;
    /// A concurrent user leaves after this many VUs. A VU of a rate goes through the steps this often.
    std::optional<int> loops;
    /// The plan lists its requests with no scenario, so this one is neither named nor shown.
    bool is_implicit = false;
    /// Sent with each of its requests that has no header of the same name.
    std::vector<Header> headers;
    /// A concurrent user's cookies last into its next pass, even with no `once` step.
    bool keeps_cookies = false;
    /// Users who arrive together do not spread their first passes over a think time.
    bool starts_together = false;
    AfterFailure after_failure = AfterFailure::NextPass;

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
    std::variant<Request, Scenario, Setup, Pause, Pace, SetValues, Script, NextRow, Stop, Branch, If, Chance,
                 Choose, Repeat, Loop, ForEach, Shuffle, Parallel, Group>
        content;
    QString name;
    std::vector<Node> children;
    /// Given by `link_nodes`, once the node is in a plan.
    NodeId id = NodeId::None;
    QString description;
    /// A step that is not enabled is kept in the plan, and is otherwise as if absent, with all below it.
    bool enabled = true;
    /// A user takes this step only in its first pass, and keeps its values and cookies.
    bool once = false;
    /// Whether a VU goes on after a failure here or below. By default, as for the node's parent.
    std::optional<bool> continues;

    template <typename Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&content);
    }
    bool is_request() const { return as<Request>() != nullptr; }
    bool speaks(Protocol protocol) const { return is_request() && request().protocol == protocol; }

    // The node must be of that kind.
    const Request& request() const { return std::get<Request>(content); }
    Request& request() { return std::get<Request>(content); }
    const Scenario& scenario() const { return std::get<Scenario>(content); }
    Scenario& scenario() { return std::get<Scenario>(content); }
    const Setup& setup() const { return std::get<Setup>(content); }
    Setup& setup() { return std::get<Setup>(content); }

    bool operator==(const Node&) const = default;
};

/// The node's name. A request with none is known by its method and URL, and another step by what it does.
QString written_label_of(const Node& node);
/// The same for showing: without secrets, or query values that may be private.
QString label_of(const Node& node);
/// The same for a child of `parent`, which a branch with no name is called after.
QString label_of(const Node& branch, const Node& parent);
/// The same on one line, and with only the path of a URL.
QString brief_label_of(const Node& node);

} // namespace kneepoint
