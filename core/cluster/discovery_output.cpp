#include "core/cluster/discovery_output.h"

#include "core/base/format.h"

#include <QJsonArray>
#include <QObject>

namespace kneepoint {

TextTable agents_table(const std::vector<cluster::SeenAgent>& agents) {
    TextTable table{{QObject::tr("Agent"), QObject::tr("State"), QObject::tr("May send to"),
                     QObject::tr("Cores"), QObject::tr("Round trip")},
                    {},
                    3};
    for (const auto& [status, round_trip, clock_ahead] : agents) {
        table.rows << QStringList{status.name, cluster::describe_state(status),
                                  status.keeps_to_own_machine ? QObject::tr("its own machine")
                                                              : status.allowed_hosts.join(", ").left(200),
                                  format_count(status.cores), format_latency(to_ms(round_trip))};
    }
    return table;
}

QJsonObject agents_json(const std::vector<cluster::SeenAgent>& agents) {
    QJsonArray array;
    for (const auto& [status, round_trip, clock_ahead] : agents) {
        array << QJsonObject{{"name", status.name},
                             {"version", status.version},
                             {"free", cluster::is_free(status)},
                             {"cores", status.cores},
                             {"round_trip_ms", to_ms(round_trip)},
                             {"allowed_hosts", QJsonArray::fromStringList(status.allowed_hosts)},
                             {"allowed_variables", QJsonArray::fromStringList(status.allowed_variables)}};
    }
    return {{"agents", array}};
}

} // namespace kneepoint
