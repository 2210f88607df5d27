#include "core/plan/threshold_json.h"

#include <QObject>

namespace kneepoint {

std::vector<Threshold> read_thresholds(JsonReader reader) {
    std::vector<Threshold> all;
    for (const QString& name : threshold_names()) {
        for (const QJsonValue each : as_list(reader.value(qPrintable(name)))) {
            JsonReader entry = reader.child(each.isObject() ? each : QJsonObject{{"limit", each}}, name);
            all.push_back({name, entry.number("limit").value_or(-1), entry.text("step").value_or(""),
                           entry.number("from_s"), entry.number("to_s"),
                           entry.flag("abort").value_or(false)});
            entry.refuse_unknown_keys();
            if (const auto checked = check_threshold(all.back()); !checked) {
                reader.refuse({}, checked.error().message);
            }
        }
    }
    reader.refuse_unknown_keys();
    return all;
}

QJsonObject write_thresholds(const std::vector<Threshold>& thresholds) {
    QJsonObject object;
    for (const QString& name : threshold_names()) {
        QJsonArray entries;
        for (const Threshold& each : thresholds) {
            QJsonObject entry = without_empty({{"limit", each.limit},
                                               {"step", each.step},
                                               {"from_s", each.from_s ? QJsonValue(*each.from_s) : ""},
                                               {"to_s", each.to_s ? QJsonValue(*each.to_s) : ""},
                                               {"abort", each.abort ? QJsonValue(true) : ""}});
            if (each.name == name) {
                entries << (entry.size() == 1 ? QJsonValue(each.limit) : entry);
            }
        }
        object[name] = entries.size() == 1 ? entries.first() : entries;
    }
    return without_empty(object);
}

} // namespace kneepoint
