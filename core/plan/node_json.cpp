#include "core/plan/node_json.h"

#include "core/plan/json_writer.h"
#include "core/plan/limits.h"
#include "core/plan/profile_json.h"
#include "core/plan/request_json.h"
#include "core/plan/tree_edits.h"

#include <QObject>

namespace kneepoint {

namespace {

const QStringList after_failure_keys{"next_pass", "leave", "end_run"};

} // namespace

void check_request_count(JsonReader& reader, const QString& key, std::ptrdiff_t count) {
    if (count == 0 || count > limits::requests) {
        reader.refuse(
            key,
            QObject::tr("This needs from 1 to %1 requests in all, each with a url.").arg(limits::requests));
    }
}

void read_journey(JsonReader& reader, const QDir& folder, Node& scenario) {
    scenario.children = read_step_list(reader, "requests", folder);
    check_request_count(reader, "requests", std::ssize(requests_in(scenario)));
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
    scenario.headers = read_headers(reader);
    scenario.keeps_cookies = reader.flag("keep_cookies").value_or(false);
    scenario.starts_together = reader.flag("start_together").value_or(false);
    scenario.after_failure =
        static_cast<Scenario::AfterFailure>(reader.choice("after_failure", after_failure_keys).value_or(0));
    Node node{.content = scenario,
              .name = name,
              .description = reader.text("description").value_or(""),
              .continues = read_continues(reader)};
    reader.list("requests");
    reader.refuse_unknown_keys();
    read_journey(reader, folder, node);
    return node;
}

Node read_setup(JsonReader reader, const QDir& folder) {
    Node node{Setup{reader.choice("per", {"run", "data_row"}) == 1, reader.number("refresh_s")}};
    reader.list("requests");
    reader.refuse_unknown_keys();
    node.children = read_step_list(reader, "requests", folder);
    return node;
}

Value write_scenario(const Node& node, const QDir& folder) {
    const Scenario& scenario = node.scenario();
    const Load* own = scenario.own_load();
    Value::Object object = without_empty(
        {{"description", node.description},
         own != nullptr ? Value::Member{"profile", write_load(*own)}
                        : Value::Member{"weight", scenario.weight()},
         {"loops", or_null(scenario.loops)},
         {"headers", write_headers(scenario.headers)},
         {"keep_cookies", unless_default(scenario.keeps_cookies, false)},
         {"start_together", unless_default(scenario.starts_together, false)},
         {"on_failure", write_continues(node)},
         {"after_failure", unless_default(after_failure_keys[static_cast<int>(scenario.after_failure)],
                                          after_failure_keys.front())},
         {"requests", write_steps(node, folder)}});
    // A scenario with no name in the file would be given one.
    object.insert(object.begin(), {"name", node.name});
    return object;
}

Value write_setup(const Node& node, const QDir& folder) {
    return without_empty({{"per", node.setup().per_data_row ? "data_row" : ""},
                          {"refresh_s", or_null(node.setup().refresh_s)},
                          {"requests", write_steps(node, folder)}});
}

} // namespace kneepoint
