#include "core/report/agents_output.h"

#include "core/base/format.h"
#include "core/metrics/record_json.h"

#include <QObject>

namespace kneepoint {
namespace {

/// The share of a core that an agent's busiest thread took in its busiest second.
double peak_cpu(const Run& run, std::size_t agent) {
    std::uint8_t peak = 0;
    for (const Second& second : run.series) {
        peak = agent < second.health.cpu_percent.size() ? std::max(peak, second.health.cpu_percent[agent])
                                                        : peak;
    }
    return peak / 100.0;
}

} // namespace

TextTable agents_table(const Run& run) {
    TextTable table{{QObject::tr("Agent"), QObject::tr("Health"), QObject::tr("Sent"), QObject::tr("Dropped"),
                     QObject::tr("Threads"), QObject::tr("Peak CPU"), QObject::tr("Clock within")},
                    {},
                    2};
    for (const AgentRecord& agent : run.info.agents) {
        const QString health = agent.lost_from_s
                                   ? QObject::tr("lost from %1").arg(format_duration(*agent.lost_from_s))
                               : agent.dropped > 0 ? QObject::tr("dropped VUs")
                                                   : QObject::tr("kept up");
        table.rows << QStringList{agent.name,
                                  health,
                                  format_count(agent.sent),
                                  format_count(agent.dropped),
                                  format_count(agent.threads),
                                  format_percent(peak_cpu(run, table.rows.size())),
                                  format_latency(agent.clock_error_ms)};
    }
    return table;
}

QJsonArray agents_json(const Run& run) {
    QJsonArray array;
    for (const AgentRecord& agent : run.info.agents) {
        QJsonObject object = agent_json(agent);
        object["peak_cpu"] = peak_cpu(run, array.size());
        array << object;
    }
    return array;
}

} // namespace kneepoint
