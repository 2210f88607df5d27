#include "core/plan/threshold_json.h"

#include "core/plan/json_writer.h"

namespace kneepoint {

std::vector<Threshold> read_thresholds(JsonReader reader) {
    std::vector<Threshold> all;
    for (const QString& name : threshold_names()) {
        if (reader.value(qPrintable(name)) == Value(Value::List())) {
            reader.warn_unused(name, QObject::tr("its list is empty"));
        }
        for (const Value& each : as_list(reader.value(qPrintable(name)))) {
            const Value whole = each.is_object() ? each : Value::Object{{"limit", each}};
            JsonReader entry = reader.child(whole, name);
            all.push_back({name, entry.number("limit").value_or(-1), entry.text("step").value_or(""),
                           entry.number("from_s"), entry.number("to_s"),
                           entry.flag("abort").value_or(false)});
            if (const auto key = entry.text("of")) {
                read_step_figure(*key)
                    .map([&](StepFigure figure) { all.back().figure = figure; })
                    .map_error([&](const Error& error) { entry.refuse("of", error.message); });
            }
            entry.refuse_unknown_keys();
            if (const auto checked = check_threshold(all.back()); !checked) {
                reader.refuse({}, checked.error().message);
            }
        }
    }
    reader.refuse_unknown_keys();
    return all;
}

Value write_thresholds(const std::vector<Threshold>& thresholds) {
    Value::Object object;
    for (const QString& name : threshold_names()) {
        Value::List entries;
        for (const Threshold& each : thresholds) {
            const Value::Object entry =
                without_empty({{"limit", each.limit},
                               {"of", each.figure ? Value(key_of(*each.figure)) : Value()},
                               {"step", each.step},
                               {"from_s", or_null(each.from_s)},
                               {"to_s", or_null(each.to_s)},
                               {"abort", unless_default(each.abort, false)}});
            if (each.name == name) {
                entries.push_back(entry.size() == 1 ? Value(each.limit) : entry);
            }
        }
        object.push_back({name, entries.size() == 1 ? entries.front() : entries});
    }
    return without_empty(object);
}

} // namespace kneepoint
