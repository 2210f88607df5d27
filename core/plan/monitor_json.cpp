#include "core/plan/monitor_json.h"

#include "core/plan/json_writer.h"
#include "core/plan/request_json.h"

namespace kneepoint {
namespace {

Monitor read_monitor(JsonReader reader) {
    Monitor monitor{.url = reader.text("url").value_or("").trimmed(),
                    .query = reader.text("query").value_or("").trimmed(),
                    .headers = read_headers(reader),
                    .pid = reader.integer("pid"),
                    .cgroup = reader.text("cgroup").value_or(""),
                    .name = reader.text("name").value_or(""),
                    .every_s = reader.number("every_s")};
    reader.refuse_unknown_keys();
    return monitor;
}

ResourceRule read_resource_rule(JsonReader reader) {
    const auto kind = reader.choice("kind", resource_kind_keys);
    ResourceRule rule = make_resource_rule(reader.text("name").value_or(""),
                                           kind ? static_cast<ResourceKind>(*kind) : ResourceKind::Other);
    for (const auto& [key, figure] : resource_figures) {
        // A limit is often a plain number.
        rule.*figure = reader.has(key) ? reader.value(key).text().trimmed() : QString();
    }
    rule.depth = reader.integer("depth").value_or(rule.depth);
    reader.refuse_unknown_keys();
    return rule;
}

} // namespace

std::vector<Monitor> read_monitors(JsonReader& plan) {
    std::vector<Monitor> all;
    for (const Value& each : as_list(plan.value("monitor"))) {
        all.push_back(each.is_text()
                          ? monitor_for(each.text())
                          : read_monitor(plan.child(each, QString("monitor[%1]").arg(all.size()))));
    }
    return all;
}

Value write_monitor(const Monitor& monitor) {
    return without_empty({{"name", monitor.name},
                          {"url", monitor.url},
                          {"query", monitor.query},
                          {"headers", write_headers(monitor.headers)},
                          {"pid", or_null(monitor.pid)},
                          {"cgroup", monitor.cgroup},
                          {"every_s", or_null(monitor.every_s)}});
}

std::vector<ResourceRule> read_resource_rules(JsonReader& plan) {
    std::vector<ResourceRule> all;
    for (const Value& each : as_list(plan.value("resources"))) {
        all.push_back(read_resource_rule(plan.child(each, QString("resources[%1]").arg(all.size()))));
    }
    return all;
}

Value write_resource_rule(const ResourceRule& rule) {
    Value::Object object{{"name", rule.name}, {"kind", key_of(rule.kind)}};
    for (const auto& [key, figure] : resource_figures) {
        object.push_back({key, rule.*figure});
    }
    object.push_back({"depth", unless_default(rule.depth, make_resource_rule({}, rule.kind).depth)});
    return without_empty(object);
}

} // namespace kneepoint
