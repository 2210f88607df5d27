#include "core/plan/plan_file.h"

#include "core/base/files.h"
#include "core/plan/json_reader.h"
#include "core/plan/limits.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace kneepoint {
namespace {

Think read_think(JsonReader& reader) {
    const QJsonValue value = reader.value("think_s");
    const QJsonArray range = value.isArray() ? value.toArray() : QJsonArray{value, value};
    if (!value.isNull() && (range.size() != 2 || !range[0].isDouble() || !range[1].isDouble())) {
        reader.refuse("think_s", QObject::tr("This must be seconds, as in 0.5, or a range, as in [1, 3]."));
    }
    return {range.at(0).toDouble(), range.at(1).toDouble()};
}

Request read_request(JsonReader reader) {
    Request request;
    request.name = reader.text("name").value_or("");
    request.method = reader.text("method").value_or("GET").trimmed().toUpper();
    const auto url = reader.text("url");
    request.url = url.value_or("");
    request.body = reader.text("body").value_or("");
    request.think = read_think(reader);
    const QJsonObject headers = reader.map("headers");
    for (auto entry = headers.begin(); entry != headers.end(); ++entry) {
        if (entry->isObject() || entry->isArray() || entry->isNull()) {
            reader.refuse("headers." + entry.key(),
                          QObject::tr("This must be text. Put it in double quotes."));
        }
        const Header header{entry.key().trimmed(), entry->toVariant().toString().trimmed()};
        if (const auto checked = check_header(header); !checked) {
            reader.refuse("headers", checked.error().message);
        }
        request.headers.push_back(header);
    }
    reader.refuse_unknown_keys();
    if (!url) {
        reader.refuse("url",
                      QObject::tr(R"(This key is missing. Add it, as in "url": "http://localhost:8080/".)"));
    }
    return request;
}

Result<Profile> read_points(const QJsonValue& value) {
    if (value.isString()) {
        return parse_profile(value.toString());
    }
    if (!value.isArray()) {
        return bad_input(QObject::tr(
            R"(The plan needs a list of points, as in "profile": {"points": [[0, 0], [60, 500]]}.)"));
    }
    std::vector<Point> points;
    for (const auto& item : value.toArray()) {
        const QJsonArray pair = item.toArray();
        if (pair.size() != 2 || !pair[0].isDouble() || !pair[1].isDouble()) {
            return bad_input(
                QObject::tr("Point %1 is not [seconds, level]. Write two numbers with no quotes, as in "
                            "[60, 12.5].")
                    .arg(points.size() + 1));
        }
        points.push_back({pair[0].toDouble(), pair[1].toDouble()});
    }
    return check_points(points).map([&] { return Profile(std::move(points)); });
}

void read_profile(JsonReader reader, Plan& plan) {
    const auto unit = static_cast<Unit>(reader.choice("unit", unit_keys()).value_or(0));
    const bool in_bytes = unit == Unit::Bytes;
    plan.closed = unit == Unit::Users;
    const auto rate = reader.number("rate");
    if (in_bytes ? !(rate > 0 && rate <= limits::rate_per_s) : rate.has_value()) {
        reader.refuse(
            "rate",
            QObject::tr(
                R"(This is the steady VU/s of a growing body. Give it, above 0, with "unit": "bytes" and only then.)"));
    }
    plan.arrivals = reader.choice("arrivals", {"even", "poisson"}) == 1 ? Spacing::Poisson : Spacing::Even;
    plan.seed = reader.integer("seed").value_or(plan.seed);
    auto profile = read_points(reader.value("points"));
    reader.refuse_unknown_keys();
    if (profile) {
        set_drawn_profile(plan, std::move(*profile), rate);
    } else {
        reader.refuse("points", profile.error().message);
    }
}

Event read_event(JsonReader reader) {
    const auto time_s = reader.number("time_s");
    Event event{time_s.value_or(0), reader.text("name").value_or("")};
    const QJsonValue command = reader.value("command");
    bool is_list_of_text = command.isNull() || command.isArray();
    for (const auto& word : command.toArray()) {
        is_list_of_text = is_list_of_text && word.isString();
        event.command << word.toString();
    }
    reader.refuse_unknown_keys();
    if (!is_list_of_text) {
        reader.refuse(
            "command",
            QObject::tr(
                R"(This must be a program and its arguments, each in quotes, as in ["kill", "1234"].)"));
    }
    if (!time_s || *time_s < 0 || *time_s > limits::duration_s) {
        reader.refuse("time_s", QObject::tr("An event needs its time, in seconds from the start."));
    }
    return event;
}

QJsonObject write_event(const Event& event) {
    QJsonObject object{{"time_s", event.time_s}, {"name", event.name}};
    if (!event.command.isEmpty()) {
        object["command"] = QJsonArray::fromStringList(event.command);
    }
    return object;
}

constexpr std::array<std::pair<const char*, QString TlsOptions::*>, 3> tls_files{
    {{"ca_file", &TlsOptions::ca_file},
     {"cert_file", &TlsOptions::cert_file},
     {"key_file", &TlsOptions::key_file}}};

TlsOptions read_tls(JsonReader reader, const QDir& folder) {
    TlsOptions tls;
    for (const auto& [key, member] : tls_files) {
        const QString path = reader.text(key).value_or("");
        tls.*member = path.isEmpty() ? path : QDir::cleanPath(folder.absoluteFilePath(path));
    }
    tls.insecure = reader.flag("insecure").value_or(tls.insecure);
    tls.session_reuse = reader.flag("session_reuse").value_or(tls.session_reuse);
    reader.refuse_unknown_keys();
    return tls;
}

void read_connections(JsonReader& reader, Plan& plan) {
    plan.keep_alive = reader.flag("keep_alive").value_or(plan.keep_alive);
    plan.connection_per_vu = reader.choice("connections", {"shared", "per_vu"}) == 1;
    // People write it with and without quotes.
    const QString version = reader.value("http").toVariant().toString().trimmed();
    if (!QStringList{"", "1.1", "2", "2.0"}.contains(version)) {
        reader.refuse("http", QObject::tr(R"(Use "1.1" or "2".)"));
    }
    plan.http = version.startsWith('2') ? HttpVersion::Http2 : HttpVersion::Http1;
    const QJsonObject hosts = reader.map("resolve");
    for (auto entry = hosts.begin(); entry != hosts.end(); ++entry) {
        if (const auto added =
                add_resolve(plan, entry.key() + '=' + entry->toVariant().toStringList().join(','));
            !added) {
            reader.refuse("resolve", added.error().message);
        }
    }
}

void write_connections(const Plan& plan, const QDir& folder, QJsonObject& root) {
    if (!plan.keep_alive) {
        root["keep_alive"] = false;
    }
    if (plan.connection_per_vu) {
        root["connections"] = "per_vu";
    }
    if (plan.http == HttpVersion::Http2) {
        root["http"] = "2";
    }
    QJsonObject hosts;
    for (const auto& [host, addresses] : plan.resolve) {
        hosts[host] =
            addresses.size() == 1 ? QJsonValue(addresses.first()) : QJsonArray::fromStringList(addresses);
    }
    if (!hosts.isEmpty()) {
        root["resolve"] = hosts;
    }
    if (plan.tls == TlsOptions()) {
        return;
    }
    QJsonObject tls{{"insecure", plan.tls.insecure}, {"session_reuse", plan.tls.session_reuse}};
    for (const auto& [key, member] : tls_files) {
        if (!(plan.tls.*member).isEmpty()) {
            tls[key] = folder.relativeFilePath(plan.tls.*member);
        }
    }
    root["tls"] = tls;
}

QJsonObject write_request(const Request& request) {
    QJsonObject object{{"method", request.method}, {"url", request.url}};
    if (!request.name.isEmpty()) {
        object["name"] = request.name;
    }
    QJsonObject headers;
    for (const Header& header : request.headers) {
        headers[header.name] = header.value;
    }
    if (!headers.isEmpty()) {
        object["headers"] = headers;
    }
    if (!request.body.isEmpty()) {
        object["body"] = request.body;
    }
    if (const Think& think = request.think; think != Think()) {
        object["think_s"] = think.least_s == think.most_s ? QJsonValue(think.most_s)
                                                          : QJsonArray{think.least_s, think.most_s};
    }
    return object;
}

QJsonObject write_profile(const Plan& plan) {
    QJsonArray points;
    for (const Point& point : drawn_profile(plan).points()) {
        points.append(QJsonArray{point.time_s, point.level});
    }
    QJsonObject object{{"unit", unit_keys().at(static_cast<int>(unit_of(plan)))},
                       {"points", points},
                       {"arrivals", plan.arrivals == Spacing::Poisson ? "poisson" : "even"}};
    if (const auto rate = steady_rate(plan)) {

        object["rate"] = *rate;
    }
    if (plan.seed != Plan().seed) {
        object["seed"] = plan.seed;
    }
    return object;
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
    if (reader.value("requests").isNull() && reader.value("profile").isNull()) {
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
    read_connections(reader, plan);
    plan.tls = read_tls(reader.object("tls"), folder);
    const QJsonArray events = reader.array("events");
    // A misspelt key explains a missing one, so it is named first.
    reader.refuse_unknown_keys();
    if (requests.isEmpty() || requests.size() > limits::requests) {
        reader.refuse("requests", check_settings(plan).error().message);
    }
    for (qsizetype i = 0; i < requests.size() && !error; ++i) {
        plan.requests.push_back(read_request({requests[i], QString("requests[%1]").arg(i), error}));
    }
    read_profile(profile, plan);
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
    QJsonArray requests;
    std::ranges::transform(plan.requests, std::back_inserter(requests), write_request);
    QJsonObject root{{"version", plan_format_version},
                     {"requests", requests},
                     {"profile", write_profile(plan)},
                     {"timeout_s", plan.timeout_s}};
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
    return write_file(path, plan_to_json(plan, QFileInfo(path).absoluteDir()));
}

Error located_in(const QString& path, Error error) {
    error.message = path + ": " + (error.field.isEmpty() ? QString() : error.field + ": ") + error.message;
    error.field.clear();
    return error;
}

} // namespace kneepoint
