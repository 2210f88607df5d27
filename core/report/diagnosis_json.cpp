#include "core/report/diagnosis_json.h"

#include "core/base/json.h"
#include "core/report/diagnosis_wording.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonValue known_number(double value) {
    return std::isfinite(value) ? QJsonValue(value) : QJsonValue();
}

/// Its three fields are null for no resource.
QJsonObject identity_json(const Diagnosis& diagnosis, std::optional<std::size_t> index) {
    const ResourceFinding* found = index ? &diagnosis.resources[*index] : nullptr;
    return {{"resource", found != nullptr ? title_of(*found) : QJsonValue()},
            {"source", found != nullptr ? found->use.source : QJsonValue()},
            {"kind", found != nullptr ? key_of(found->use.rule.kind) : QJsonValue()}};
}

QJsonObject resource_json(const Diagnosis& diagnosis, std::size_t index) {
    constexpr std::array state_keys{"not_full",    "full",       "held",   "unexplained",
                                    "always_full", "full_later", "unseen", "unqueued"};
    const ResourceFinding& found = diagnosis.resources[index];
    const auto& fills = found.would_fill_at;
    QJsonObject object = identity_json(diagnosis, index);
    object["state"] = state_keys.at(static_cast<std::size_t>(found.state));
    object["peak_utilisation"] = json_or_null(found.peak_utilisation);
    object["full_at"] = json_or_null(found.full_at);
    object["would_fill_at"] = fills && index != diagnosis.cause
                                  ? QJsonObject{{"low", fills->low}, {"high", fills->high}}
                                  : QJsonValue();
    object["used"] = known_number(found.levels.used);
    object["limit"] = known_number(found.levels.limit);
    object["waiting"] = known_number(found.levels.waiting);
    return object;
}

} // namespace

void add_diagnosis(const Report& report, QJsonObject& summary) {
    const Diagnosis& diagnosis = report.diagnosis;
    QJsonObject bottleneck = identity_json(diagnosis, diagnosis.cause);
    bottleneck["sentence"] = diagnosis_text(report.run, report);
    bottleneck["next"] = diagnosis.next ? resource_json(diagnosis, *diagnosis.next) : QJsonValue();
    QJsonArray resources;
    for (const std::size_t index : resources_by_use(diagnosis)) {
        resources << resource_json(diagnosis, index);
    }
    QJsonArray suspects;
    for (const Suspect& each : diagnosis.suspects) {
        suspects << QJsonObject{{"metric", each.metric.name},
                                {"source", each.metric.source},
                                {"light", each.before},
                                {"overload", each.after}};
    }
    QJsonArray monitors;
    for (const MetricSource& source : report.run.sources) {
        monitors << QJsonObject{{"source", source.name},
                                {"series", source.metrics.size()},
                                {"notes", QJsonArray::fromStringList(describe_troubles(source))}};
    }
    summary["bottleneck"] = report.run.sources.empty() ? QJsonValue() : bottleneck;
    summary["resources"] = resources;
    summary["suspects"] = suspects;
    summary["monitors"] = monitors;
}

} // namespace kneepoint
