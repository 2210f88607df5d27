#include "core/metrics/run_info.h"

#include "core/base/format.h"

#include <QObject>

namespace kneepoint {

QString key_of(RunState state) {
    constexpr std::array keys{"running", "finished", "stopped", "unfinished"};
    return keys.at(static_cast<std::size_t>(state));
}

QString describe_losses(const std::vector<AgentRecord>& agents) {
    constexpr int max_named = 8;
    QStringList lost;
    for (const AgentRecord& agent : agents) {
        if (agent.lost_from_s) {
            lost << QObject::tr("%1 from %2").arg(agent.name, format_duration(*agent.lost_from_s));
        }
    }
    return lost.isEmpty()
               ? QString()
               : QObject::tr("Lost %1 of %2 agents: %3.")
                     .arg(QString::number(lost.size()), QString::number(agents.size()),
                          lost.mid(0, max_named).join(", ") + (lost.size() > max_named ? "…" : ""));
}

QString describe_early_end(const RunInfo& info) {
    switch (info.state) {
    case RunState::Stopped:
        return QObject::tr("Stopped after %1").arg(format_duration(info.duration_s));
    case RunState::Unfinished:
        return QObject::tr("Unfinished: cut off after %1").arg(format_duration(info.duration_s));
    default:
        return {};
    }
}

} // namespace kneepoint
