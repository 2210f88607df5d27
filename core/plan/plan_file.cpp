#include "core/plan/plan_file.h"

#include "core/base/files.h"
#include "core/plan/connections_json.h"
#include "core/plan/limits.h"
#include "core/plan/profile_json.h"
#include "core/plan/request_json.h"
#include "core/plan/scenarios.h"
#include "core/plan/threshold_json.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace kneepoint {
namespace {

void read_requests(JsonReader& reader, const QJsonArray& given, const QDir& folder,
                   std::vector<Request>& requests) {
    if (given.isEmpty() || std::ssize(requests) + given.size() > limits::requests) {
        reader.refuse(
            "requests",
            QObject::tr("This needs from 1 to %1 requests in all, each with a url.").arg(limits::requests));
    }
    for (qsizetype i = 0; i < given.size() && !reader.has_failed(); ++i) {
        requests.push_back(read_request(reader.child(given[i], QString("requests[%1]").arg(i)), folder));
    }
}

QJsonArray write_requests(std::span<const Request> requests, const QDir& folder) {
    QJsonArray array;
    std::ranges::transform(requests, std::back_inserter(array),
                           [&](const Request& each) { return write_request(each, folder); });
    return array;
}

void read_scenario(JsonReader reader, const QDir& folder, Plan& plan) {
    const QJsonArray requests = reader.array("requests");
    const auto weight = reader.number("weight");
    Scenario scenario{reader.text("name").value_or(QObject::tr("Scenario %1").arg(plan.scenarios.size() + 1)),
                      static_cast<std::size_t>(requests.size()), weight.value_or(1)};
    scenario.loops = reader.integer("loops");
    if (!reader.value("profile").isNull()) {
        Plan own;
        read_profile(reader.object("profile"), own);
        if (weight || own.body_bytes) {
            reader.refuse(
                "profile",
                QObject::tr("A scenario has either a weight, or a profile of its own in rate or users."));
        }
        scenario.profile = own.profile;
        scenario.closed = own.closed;
        plan.arrivals = std::max(plan.arrivals, own.arrivals);
    }
    if (!(scenario.weight > 0)) {
        reader.refuse("weight", QObject::tr("A weight must be above 0."));
    }
    reader.refuse_unknown_keys();
    read_requests(reader, requests, folder, plan.requests);
    plan.scenarios.push_back(scenario);
}

QJsonArray write_scenarios(const Plan& plan, const QDir& folder) {
    QJsonArray array;
    for (const Steps& steps : steps_by_scenario(plan)) {
        const Scenario& scenario = plan.scenarios[array.size()];
        QJsonObject object{
            {"name", scenario.name},
            {"requests", write_requests(std::span(plan.requests).subspan(steps.first, steps.count), folder)}};
        if (scenario.profile) {
            object["profile"] = write_profile(
                {.profile = *scenario.profile, .arrivals = plan.arrivals, .closed = scenario.closed});
        } else {
            object["weight"] = scenario.weight;
        }
        if (scenario.loops) {
            object["loops"] = *scenario.loops;
        }
        array << object;
    }
    return array;
}

void read_values(JsonReader& reader, const QDir& folder, Plan& plan) {
    plan.variables = read_named_texts(reader, "variables");
    JsonReader data = reader.object("data");
    plan.data = {read_path(data, "file", folder),
                 QJsonValue(data.array("columns")).toVariant().toStringList()};
    data.refuse_unknown_keys();
    JsonReader setup = reader.object("setup");
    plan.setup = {{}, setup.choice("per", {"run", "data_row"}) == 1, setup.number("refresh_s")};
    const QJsonArray requests = setup.array("requests");
    setup.refuse_unknown_keys();
    if (!requests.isEmpty()) {
        read_requests(setup, requests, folder, plan.setup.requests);
    }
}

QJsonObject write_values(const Plan& plan, const QDir& folder) {
    QJsonObject setup{{"requests", write_requests(plan.setup.requests, folder)},
                      {"per", plan.setup.per_data_row ? "data_row" : ""}};
    if (plan.setup.refresh_s) {
        setup["refresh_s"] = *plan.setup.refresh_s;
    }
    const QJsonObject data{
        {"file", plan.data.file.isEmpty() ? QString() : folder.relativeFilePath(plan.data.file)},
        {"columns", QJsonArray::fromStringList(plan.data.columns)}};
    return without_empty({{"variables", write_named_texts(plan.variables)},
                          {"data", without_empty(data)},
                          {"setup", without_empty(setup)},
                          {"thresholds", write_thresholds(plan.thresholds)}});
}

} // namespace

Result<Plan> plan_from_json(const QString& text, const QDir& folder) {
    const auto not_a_plan = bad_input(QObject::tr(
        R"(This is not a Kneepoint plan. A plan is a JSON object with "requests" and "profile".)"));
    if (!text.contains(QRegularExpression(R"(^\s*[{/#])"))) {
        return not_a_plan;
    }
    const auto root = parse_json(text);
    if (!root) {
        return failure_of(root);
    }
    std::optional<Error> error;
    JsonReader reader(root->object(), {}, error);
    const QJsonValue version = reader.value("version");
    if (version.toDouble() > plan_format_version) {
        return bad_input(
            QObject::tr("This plan is in format %1, from a newer Kneepoint; this one reads format %2. "
                        "Update Kneepoint to open it.")
                .arg(version.toDouble())
                .arg(plan_format_version));
    }
    if (reader.value("requests").isNull() && reader.value("scenarios").isNull() &&
        reader.value("profile").isNull()) {
        return not_a_plan;
    }
    if (!version.isNull() && version.toDouble() != plan_format_version) {
        reader.refuse("version", QObject::tr("This must be the number %1.").arg(plan_format_version));
    }

    Plan plan;
    const QJsonArray requests = reader.array("requests");
    const JsonReader profile = reader.object("profile");
    plan.timeout_s = reader.number("timeout_s").value_or(plan.timeout_s);
    plan.expected_rate = reader.number("expected_rate");
    plan.threads = reader.integer("threads");
    plan.max_connections = reader.integer("max_connections");
    read_connections(reader, folder, plan);
    const QJsonArray events = reader.array("events");
    const QJsonArray scenarios = reader.array("scenarios");
    plan.warmup_s = reader.number("warmup_s").value_or(0);
    plan.thresholds = read_thresholds(reader.object("thresholds"));
    read_values(reader, folder, plan);
    // A misspelt key explains a missing one, so it is named first.
    reader.refuse_unknown_keys();
    if (scenarios.isEmpty()) {
        read_requests(reader, requests, folder, plan.requests);
    } else if (!requests.isEmpty()) {
        reader.refuse("requests",
                      QObject::tr("With scenarios, each has its own requests. Move these into one."));
    }
    for (qsizetype i = 0; i < scenarios.size() && !error; ++i) {
        read_scenario(reader.child(scenarios[i], QString("scenarios[%1]").arg(i)), folder, plan);
    }
    if (scenarios.isEmpty() ||
        std::ranges::count(plan.scenarios, std::optional<Profile>(), &Scenario::profile) > 0) {
        read_profile(profile, plan);
    }
    if (!error && std::ranges::any_of(plan.scenarios,
                                      [](const Scenario& each) { return each.profile || each.loops; })) {
        if (plan.body_bytes) {
            reader.refuse(
                "profile.unit",
                QObject::tr("A growing body needs scenarios that share the profile, with no loops."));
        }
        give_own_profiles(plan);
    }
    if (events.size() > limits::events) {
        reader.refuse("events",
                      QObject::tr("There are too many events. Use at most %1.").arg(limits::events));
    }
    for (qsizetype i = 0; i < events.size() && !error; ++i) {
        add_event(plan, read_event({events[i], QString("events[%1]").arg(i), error}));
    }
    if (error) {
        return tl::unexpected(*error);
    }
    return plan;
}

QByteArray plan_to_json(const Plan& plan, const QDir& folder) {
    QJsonObject root = write_values(plan, folder);
    root["version"] = plan_format_version;
    root["timeout_s"] = plan.timeout_s;
    root[plan.scenarios.empty() ? "requests" : "scenarios"] =
        plan.scenarios.empty() ? write_requests(plan.requests, folder) : write_scenarios(plan, folder);
    if (!has_own_profiles(plan)) {
        root["profile"] = write_profile(plan);
    }
    if (plan.warmup_s > 0) {
        root["warmup_s"] = plan.warmup_s;
    }
    const auto put_if_set = [&](const char* key, const auto& value) {
        if (value) {
            root[key] = *value;
        }
    };
    put_if_set("expected_rate", plan.expected_rate);
    put_if_set("threads", plan.threads);
    put_if_set("max_connections", plan.max_connections);
    if (!plan.events.empty()) {
        QJsonArray events;
        std::ranges::transform(plan.events, std::back_inserter(events), write_event);
        root["events"] = events;
    }
    write_connections(plan, folder, root);
    // One point a line reads and compares better than four. No JSON string holds a raw line break.
    static const QRegularExpression spread_pair(R"(\[\n\s+([-+.e\d]+),\n\s+([-+.e\d]+)\n\s+\])");
    return QString::fromUtf8(QJsonDocument(root).toJson()).replace(spread_pair, "[\\1, \\2]").toUtf8();
}

Result<Plan> load_plan(const QString& path) {
    return read_text_file(path, limits::plan_bytes).and_then([&](const QString& text) {
        return plan_from_json(text, QFileInfo(path).absoluteDir()).map_error([&](const Error& error) {
            return located_in(path, error);
        });
    });
}

Result<> save_plan(const Plan& plan, const QString& path) {
    if (const auto old = read_text_file(path, limits::plan_bytes).and_then(parse_json);
        old && (*old)["version"].toDouble() > plan_format_version) {
        return bad_input(QObject::tr("%1 is in a newer format than this Kneepoint writes, so it is left "
                                     "alone. Choose another name.")
                             .arg(path));
    }
    return write_file(path, plan_to_json(plan, QFileInfo(path).absoluteDir()));
}

Error located_in(const QString& path, Error error) {
    error.message = path + ": " + (error.field.isEmpty() ? QString() : error.field + ": ") + error.message;
    error.field.clear();
    return error;
}

} // namespace kneepoint
