#include "core/plan/profile_json.h"

#include "core/plan/limits.h"

namespace kneepoint {
namespace {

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

} // namespace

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

} // namespace kneepoint
