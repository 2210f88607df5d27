#include "core/metrics/record_json.h"

#include "core/base/json.h"

#include <QJsonArray>

namespace kneepoint {

QJsonValue example_json(const Example& example) {
    return QJsonArray{static_cast<int>(example.step), static_cast<int>(example.cause), example.time_s,
                      example.reason, example.response};
}

Example example_from_json(const QJsonValue& value) {
    const auto cause = static_cast<Cause>(value[1].toInt());
    return {static_cast<std::size_t>(value[0].toInt()), is_valid(cause) ? cause : Cause::Check,
            value[2].toDouble(), value[3].toString(), value[4].toString()};
}

QJsonObject agent_json(const AgentRecord& agent) {
    return {{"name", agent.name},
            {"threads", json_count(agent.threads)},
            {"clock_error_ms", agent.clock_error_ms},
            {"sent", json_count(agent.sent)},
            {"dropped", json_count(agent.dropped)},
            {"lost_from_s", json_or_null(agent.lost_from_s)}};
}

AgentRecord agent_from_json(const QJsonValue& value) {
    const QJsonValue lost = value["lost_from_s"];
    return {
        value["name"].toString(),           value["threads"].toInteger(),
        value["clock_error_ms"].toDouble(), value["sent"].toInteger(),
        value["dropped"].toInteger(),       lost.isDouble() ? std::optional(lost.toDouble()) : std::nullopt};
}

} // namespace kneepoint
