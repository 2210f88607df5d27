#include "core/plan/plan_file.h"

#include "core/base/files.h"
#include "core/base/json_parser.h"
#include "core/plan/connections_json.h"
#include "core/plan/data_json.h"
#include "core/plan/json_writer.h"
#include "core/plan/limits.h"
#include "core/plan/monitor_json.h"
#include "core/plan/node_json.h"
#include "core/plan/plan_load.h"
#include "core/plan/profile_json.h"
#include "core/plan/request_json.h"
#include "core/plan/threshold_json.h"
#include "core/plan/tree.h"

#include <QRegularExpression>

namespace kneepoint {

namespace {

std::vector<Environment> read_environments(JsonReader& reader) {
    std::vector<Environment> all;
    for (const Value::Member& given : reader.map("environments")) {
        if (!given.value.is_object()) {
            reader.refuse(
                "environments." + given.name,
                QObject::tr(
                    R"(This must give values to variables, as in {"base": "http://localhost:8080"}.)"));
        }
        all.push_back({given.name, given.value.members()});
    }
    return all;
}

Value write_environments(const std::vector<Environment>& environments) {
    Value::Object all;
    for (const Environment& each : environments) {
        all.push_back({each.name, each.variables});
    }
    return all;
}

void read_settings(JsonReader& reader, const QDir& folder, Plan& plan) {
    plan.timeout_s = reader.number("timeout_s").value_or(plan.timeout_s);
    plan.expected_rate = reader.number("expected_rate");
    JsonReader peak = reader.object("peak");
    plan.peak = {peak.text("name").value_or(""), peak.number("rate").value_or(0)};
    peak.refuse_unknown_keys();
    plan.threads = reader.integer("threads");
    plan.max_connections = reader.integer("max_connections");
    read_connections(reader, folder, plan);
    plan.warmup_s = reader.number("warmup_s").value_or(0);
    plan.thresholds = read_thresholds(reader.object("thresholds"));
    plan.variables = reader.pairs("variables");
    plan.environments = read_environments(reader);
    plan.environment = reader.text("environment").value_or("");
    plan.data = read_data(reader, folder);
    plan.headers = read_headers(reader);
    plan.seed = reader.integer("seed");
    plan.grace_s = reader.number("grace_s");
    plan.name = reader.text("name").value_or("");
    plan.description = reader.text("description").value_or("");
    plan.setup = read_setup(reader.object("setup"), folder);
    plan.monitors = read_monitors(reader);
    plan.resources = read_resource_rules(reader);
}

void read_scenarios(JsonReader& reader, const QDir& folder, Plan& plan) {
    const Value::List& scenarios = reader.list("scenarios");
    if (scenarios.empty()) {
        read_journey(reader, folder, plan.scenarios.front());
        return;
    }
    if (!reader.list("requests").empty()) {
        reader.refuse("requests",
                      QObject::tr("With scenarios, each has its own requests. Move these into one."));
    }
    plan.scenarios.clear();
    std::ptrdiff_t requests = 0;
    for (std::size_t i = 0; i < scenarios.size() && !reader.has_failed(); ++i) {
        const QString key = QString("scenarios[%1]").arg(i);
        plan.scenarios.push_back(read_scenario(reader.child(scenarios[i], key), i, folder));
        requests += std::ssize(requests_in(plan.scenarios.back()));
        check_request_count(reader, key + ".requests", requests);
    }
}

void read_timeline(JsonReader& reader, Plan& plan) {
    if (has_shared_load(plan)) {
        plan.load = read_load(reader.object("profile"));
    } else if (reader.has("profile")) {
        reader.warn_unused("profile", QObject::tr("every scenario has a profile of its own"));
    }
    const Value::List& events = reader.list("events");
    if (events.size() > limits::events) {
        reader.refuse("events",
                      QObject::tr("There are too many events. Use at most %1.").arg(limits::events));
    }
    for (std::size_t i = 0; i < events.size() && !reader.has_failed(); ++i) {
        add_event(plan, read_event(reader.child(events[i], QString("events[%1]").arg(i))));
    }
}

} // namespace

Result<Plan> plan_from_json(const QString& text, const QDir& folder, QStringList* warnings) {
    const auto not_a_plan = bad_input(QObject::tr(
        R"(This is not a Kneepoint plan. A plan is a JSON object with "requests" and "profile".)"));
    if (!text.contains(QRegularExpression(R"(^\s*[{/#])"))) {
        return not_a_plan;
    }
    const auto root = parse_ordered_json(text);
    if (!root) {
        return failure_of(root);
    }
    ReadLog log;
    JsonReader reader(*root, {}, log);
    const auto version = reader.value("version").number();
    if (version > plan_format_version) {
        return bad_input(
            QObject::tr("This plan is in format %1, from a newer Kneepoint; this one reads format %2. "
                        "Update Kneepoint to open it.")
                .arg(*version)
                .arg(plan_format_version));
    }
    if (std::ranges::count_if(std::array{"requests", "scenarios", "profile"},
                              [&](const char* key) { return reader.has(key); }) == 0) {
        return not_a_plan;
    }
    if (reader.has("version") && version != plan_format_version) {
        reader.refuse("version", QObject::tr("This must be the number %1.").arg(plan_format_version));
    }

    Plan plan;
    read_settings(reader, folder, plan);
    reader.list("events");
    // A misspelt key explains a missing one, so it is named first.
    reader.refuse_unknown_keys();
    read_scenarios(reader, folder, plan);
    read_timeline(reader, plan);
    if (log.first_error) {
        return tl::unexpected(*log.first_error);
    }
    if (warnings != nullptr) {
        *warnings << log.warnings;
    }
    link_nodes(plan);
    return plan;
}

QByteArray plan_to_json(const Plan& plan, const QDir& folder) {
    const auto write = [&](const Node& node) { return write_scenario(node, folder); };
    Value::Object root = without_empty(
        {{"version", plan_format_version},
         {"name", plan.name},
         {"description", plan.description},
         {"variables", map_or_pairs(plan.variables)},
         {"environments", write_environments(plan.environments)},
         {"environment", plan.environment},
         {"data", write_data(plan.data, folder)},
         {"headers", write_headers(plan.headers)},
         {"setup", write_setup(plan.setup, folder)},
         plan.names_scenarios() ? Value::Member{"scenarios", list_of(plan.scenarios, write)}
                                : Value::Member{"requests", write_steps(plan.scenarios.front(), folder)},
         {"profile", has_shared_load(plan) ? write_load(plan.load) : Value()},
         {"events", list_of(plan.events, write_event)},
         {"thresholds", write_thresholds(plan.thresholds)},
         {"monitor", list_of(plan.monitors, write_monitor)},
         {"resources", list_of(plan.resources, write_resource_rule)},
         {"warmup_s", unless_default(plan.warmup_s, 0.0)},
         {"expected_rate", or_null(plan.expected_rate)},
         {"peak", without_empty({{"name", plan.peak.name}, {"rate", unless_default(plan.peak.rate, 0.0)}})},
         {"seed", or_null(plan.seed)},
         {"grace_s", or_null(plan.grace_s)},
         {"timeout_s", plan.timeout_s},
         {"threads", or_null(plan.threads)},
         {"max_connections", or_null(plan.max_connections)}});
    std::ranges::move(write_connections(plan, folder), std::back_inserter(root));
    return to_json(root, JsonLayout::Indented).toUtf8() + '\n';
}

Result<Plan> load_plan(const QString& path, QStringList* warnings) {
    return read_text_file(path, limits::plan_bytes).and_then([&](const QString& text) {
        QStringList found;
        auto plan = plan_from_json(text, QFileInfo(path).absoluteDir(), &found);
        if (warnings != nullptr) {
            std::ranges::transform(found, std::back_inserter(*warnings),
                                   [&](const QString& each) { return path + ": " + each; });
        }
        return plan.map_error([&](const Error& error) { return located_in(path, error); });
    });
}

Result<> save_plan(const Plan& plan, const QString& path, Readers readers) {
    if (const auto old = read_text_file(path, limits::plan_bytes).and_then(parse_json);
        old && (*old)["version"].toDouble() > plan_format_version) {
        return bad_input(QObject::tr("%1 is in a newer format than this Kneepoint writes, so it is left "
                                     "alone. Choose another name.")
                             .arg(path));
    }
    return write_file(path, plan_to_json(plan, QFileInfo(path).absoluteDir()), readers);
}

Error located_in(const QString& path, Error error) {
    error.message = path + ": " + (error.field.isEmpty() ? QString() : error.field + ": ") + error.message;
    error.field.clear();
    error.node = NodeId::None;
    return error;
}

} // namespace kneepoint
