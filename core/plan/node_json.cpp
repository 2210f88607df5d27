#include "core/plan/node_json.h"

#include "core/base/overloaded.h"
#include "core/plan/json_writer.h"
#include "core/plan/limits.h"
#include "core/plan/profile_json.h"
#include "core/plan/request_json.h"
#include "core/plan/tree_edits.h"

#include <QObject>

namespace kneepoint {

namespace {

Node read_step(JsonReader reader, const QDir& folder) {
    const QString name = reader.text("name").value_or("");
    return {read_request(reader, folder), name};
}

Value::Object write_scenario(const Scenario& scenario) {
    const Load* own = scenario.own_load();
    return without_empty({own != nullptr ? Value::Member{"profile", write_load(*own)}
                                         : Value::Member{"weight", scenario.weight()},
                          {"loops", or_null(scenario.loops)}});
}

Value::Object write_setup(const Setup& setup) {
    return without_empty(
        {{"per", setup.per_data_row ? "data_row" : ""}, {"refresh_s", or_null(setup.refresh_s)}});
}

} // namespace

void check_request_count(JsonReader& reader, const QString& key, std::ptrdiff_t count) {
    if (count == 0 || count > limits::requests) {
        reader.refuse(
            key,
            QObject::tr("This needs from 1 to %1 requests in all, each with a url.").arg(limits::requests));
    }
}

std::vector<Node> read_steps(JsonReader& reader, const QDir& folder) {
    const Value::List& given = reader.list("requests");
    check_request_count(reader, "requests", std::ssize(given));
    std::vector<Node> steps;
    for (std::size_t i = 0; i < given.size() && !reader.has_failed(); ++i) {
        steps.push_back(read_step(reader.child(given[i], QString("requests[%1]").arg(i)), folder));
    }
    return steps;
}

Node read_scenario(JsonReader reader, std::size_t index, const QDir& folder) {
    const auto weight = reader.number("weight");
    const QString name = reader.text("name").value_or(default_scenario_name(index));
    Scenario scenario{Weight{weight.value_or(1)}, reader.integer("loops")};
    if (reader.has("profile")) {
        scenario.share = read_load(reader.object("profile"));
        if (weight || unit_of(*scenario.own_load()) == Unit::Bytes) {
            reader.refuse(
                "profile",
                QObject::tr("A scenario has either a weight, or a profile of its own in rate or users."));
        }
    }
    if (weight && !(*weight > 0)) {
        reader.refuse("weight", QObject::tr("A weight must be above 0."));
    }
    reader.list("requests");
    reader.refuse_unknown_keys();
    return {scenario, name, read_steps(reader, folder)};
}

Node read_setup(JsonReader reader, const QDir& folder) {
    Node node{Setup{reader.choice("per", {"run", "data_row"}) == 1, reader.number("refresh_s")}};
    const bool has_steps = !reader.list("requests").empty();
    reader.refuse_unknown_keys();
    if (has_steps) {
        node.children = read_steps(reader, folder);
    }
    return node;
}

Value write_steps(const Node& parent, const QDir& folder) {
    return list_of(parent.children, [&](const Node& child) { return write_node(child, folder); });
}

Value write_node(const Node& node, const QDir& folder) {
    Value::Object object =
        std::visit(Overloaded{[&](const Request& request) { return write_request(request, folder); },
                              [](const Scenario& scenario) { return write_scenario(scenario); },
                              [](const Setup& setup) { return write_setup(setup); }},
                   node.content);
    // A scenario with no name in the file would be given one.
    if (!node.name.isEmpty() || std::holds_alternative<Scenario>(node.content)) {
        object.insert(object.begin(), {"name", node.name});
    }
    if (!node.children.empty()) {
        object.push_back({"requests", write_steps(node, folder)});
    }
    return object;
}

} // namespace kneepoint
