#include "core/plan/profile_json.h"

#include "core/plan/json_writer.h"
#include "core/plan/limits.h"

namespace kneepoint {
namespace {

Result<Profile> read_points(const Value& value) {
    if (value.is_text()) {
        return parse_profile(value.text());
    }
    if (!value.is_list()) {
        return bad_input(QObject::tr(
            R"(The plan needs a list of points, as in "profile": {"points": [[0, 0], [60, 500]]}.)"));
    }
    std::vector<Point> points;
    for (const Value& item : value.items()) {
        const Value::List& pair = item.items();
        if (pair.size() != 2 || !pair[0].number() || !pair[1].number()) {
            return bad_input(
                QObject::tr("Point %1 is not [seconds, level]. Write two numbers with no quotes, as in "
                            "[60, 12.5].")
                    .arg(points.size() + 1));
        }
        points.push_back({*pair[0].number(), *pair[1].number()});
    }
    return check_points(points).map([&] { return Profile(std::move(points)); });
}

} // namespace

Load read_load(JsonReader reader) {
    const auto unit = static_cast<Unit>(reader.choice("unit", unit_keys()).value_or(0));
    const auto rate = reader.number("rate");
    if (unit == Unit::Bytes ? !(rate > 0 && rate <= limits::rate_per_s) : rate.has_value()) {
        reader.refuse("rate", QObject::tr("This is the steady VU/s of a growing body. Give it, above 0, with "
                                          R"("unit": "bytes" and only then.)"));
    }
    const bool is_poisson = reader.choice("arrivals", {"even", "poisson"}) == 1;
    const ArrivalPattern arrivals{is_poisson ? Spacing::Poisson : Spacing::Even, reader.integer("seed")};
    if (is_poisson && unit == Unit::Users) {
        reader.warn_unused("arrivals",
                           QObject::tr("a concurrent user starts a VU when its last one has ended"));
    }
    if (arrivals.seed && unit == Unit::Users) {
        reader.warn_unused("seed", QObject::tr("only Poisson arrivals of a rate use it"));
    }
    const auto profile = read_points(reader.value("points"));
    reader.refuse_unknown_keys();
    if (!profile) {
        reader.refuse("points", profile.error().message);
    }
    return make_load(unit, profile.value_or(Profile()), arrivals, rate.value_or(0));
}

Value write_load(const Load& load) {
    const auto* growing = std::get_if<BodySizeLoad>(&load);
    const ArrivalPattern arrivals = arrivals_of(load);
    Value::Object object =
        without_empty({{"unit", unit_keys().at(static_cast<int>(unit_of(load)))},
                       {"rate", growing != nullptr ? growing->rate_per_s : Value()},
                       {"arrivals", arrivals.spacing == Spacing::Poisson ? "poisson" : "even"},
                       {"seed", or_null(arrivals.seed)}});
    object.push_back({"points", list_of(curve_of(load).points(), [](const Point& point) {
                          return Value::List{point.time_s, point.level};
                      })});
    return object;
}

Event read_event(JsonReader reader) {
    const auto time_s = reader.number("time_s");
    Event event{time_s.value_or(0), reader.text("name").value_or("")};
    const Value& command = reader.value("command");
    std::ranges::transform(command.items(), std::back_inserter(event.command), &Value::text);
    reader.refuse_unknown_keys();
    if (!command.is_null() && !(command.is_list() && std::ranges::all_of(command.items(), &Value::is_text))) {
        reader.refuse("command",
                      QObject::tr("This must be a program and its arguments, each in quotes, as in "
                                  R"(["kill", "1234"].)"));
    }
    if (!time_s || *time_s < 0 || *time_s > limits::duration_s) {
        reader.refuse("time_s", QObject::tr("An event needs its time, in seconds from the start."));
    }
    return event;
}

Value write_event(const Event& event) {
    return without_empty(
        {{"time_s", event.time_s}, {"name", event.name}, {"command", list_of(event.command)}});
}

} // namespace kneepoint
