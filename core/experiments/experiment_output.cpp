#include "core/experiments/experiment_output.h"

#include "core/base/format.h"
#include "core/base/json.h"
#include "core/experiments/recovery_wording.h"
#include "core/report/diagnosis_json.h"
#include "core/report/diagnosis_wording.h"
#include "core/report/junit.h"
#include "core/report/summary_json.h"
#include "core/report/summary_text.h"

#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonObject property_json(const Property& property) {
    return {{"holds", json_or_null(property.holds)},
            {"deviation", json_or_null(property.deviation)},
            {"allowed", json_or_null(property.allowed)},
            {"sentence", property.sentence}};
}

/// What the monitors showed on a ramp, which may be null.
QString server_rows(const SharedReport& ramp) {
    QString text;
    if (ramp && !ramp->run.sources.empty()) {
        text += text_row(QObject::tr("Server"), diagnosis_text(ramp->run, *ramp));
        for (const QString& note : notes_of(ramp->run)) {
            text += text_row(QObject::tr("Note"), note);
        }
    }
    return text;
}

} // namespace

QJsonObject linearity_json(const Linearity& result) {
    QJsonArray shares;
    std::ranges::copy(result.impulse_response, std::back_inserter(shares));
    return {{"linear", json_or_null(result.linear)},
            {"rate", result.options.rate},
            {"sentence", result.wording.whole()},
            {"additivity", property_json(result.additivity)},
            {"scaling", property_json(result.scaling)},
            {"time_invariance", property_json(result.time_invariance)},
            {"endurance", property_json(result.endurance)},
            {"impulse_response", QJsonObject{{"step_s", to_seconds(slice_length)},
                                             {"shares", shares},
                                             {"sentence", result.impulse_sentence}}}};
}

QString linearity_text(const Linearity& result) {
    return verdict_text(result.wording) + text_row(QObject::tr("Additivity"), result.additivity.sentence) +
           text_row(QObject::tr("Scaling"), result.scaling.sentence) +
           text_row(QObject::tr("Time shift"), result.time_invariance.sentence) +
           text_row(QObject::tr("Endurance"), result.endurance.sentence) +
           text_row(QObject::tr("Impulse"), result.impulse_sentence);
}

QJsonObject search_json(const Search& result) {
    QJsonArray probes;
    for (const SearchProbe& probe : result.probes) {
        probes << QJsonObject{{"kind", probe.is_ramp ? "ramp" : "steady"},
                              {"rate", probe.rate},
                              {"seconds", probe.seconds},
                              {"sent", json_count(probe.sent)},
                              {"ok", json_count(probe.ok)},
                              {"throughput", json_or_null(probe.throughput)},
                              {"overloaded", probe.overloaded},
                              {"meets_thresholds", json_or_null(probe.meets_thresholds)}};
    }
    const auto& within = result.within_thresholds;
    QJsonObject object{{"capacity", breaking_point_json(result.verdict)},
                       {"within_thresholds", within
                                                 ? QJsonObject{{"rate", json_or_null(within->met_at)},
                                                               {"fails_at", json_or_null(within->failed_at)}}
                                                 : QJsonValue()},
                       {"thresholds", thresholds_json(result.thresholds)},
                       {"sentence", result.wording.whole()},
                       {"probes", probes}};
    add_diagnosis(result.ramp ? *result.ramp : Report(), object);
    return object;
}

QString search_text(const Search& result) {
    QString text = verdict_text(result.wording);
    for (const SearchProbe& probe : result.probes) {
        const QString load = (probe.is_ramp ? QObject::tr("to %1 VU/s in %2") : QObject::tr("%1 VU/s for %2"))
                                 .arg(format_number(probe.rate), format_duration(probe.seconds));
        const QString outcome =
            probe.overloaded
                ? QObject::tr("overloaded, and served %1 a second").arg(format_number(*probe.throughput))
                : QObject::tr("%1 of %2 ok").arg(format_count(probe.ok), format_count(probe.sent));
        text += text_row(probe.is_ramp ? QObject::tr("Ramp") : QObject::tr("Probe"),
                         load + ": " + outcome +
                             (!probe.meets_thresholds   ? QString()
                              : *probe.meets_thresholds ? QObject::tr("; meets the thresholds")
                                                        : QObject::tr("; misses the thresholds")));
    }
    text += server_rows(result.ramp);
    for (const ThresholdResult& each : result.thresholds) {
        text += text_row(QObject::tr("Threshold"), describe(each));
    }
    return text;
}

QJsonObject recovery_json(const SpikeRecovery& result) {
    QJsonArray trials;
    for (const SpikeTrial& trial : result.trials) {
        trials << QJsonObject{{"rate", trial.rate},
                              {"seconds", trial.watched_s},
                              {"recovered", json_or_null(trial.recovered)},
                              {"recovery_s", trial.recovered == true ? trial.recovery_s : QJsonValue()},
                              {"throughput", trial.throughput}};
    }
    const auto& below = result.recovers_below;
    QJsonObject object{{"capacity", breaking_point_json(result.capacity.verdict)},
                       {"metastable", json_or_null(result.metastable)},
                       {"recovers_below", breaking_point_json({.kind = below ? Verdict::Kind::Reached
                                                                             : Verdict::Kind::TooLittleData,
                                                               .breaking_point = below})},
                       {"spike", result.trials.empty()
                                     ? QJsonValue()
                                     : QJsonObject{{"rate", result.spike_rate}, {"seconds", result.spike_s}}},
                       {"trials", trials},
                       {"sentence", result.wording.whole()}};
    add_diagnosis(result.capacity.ramp ? *result.capacity.ramp : Report(), object);
    return object;
}

QString recovery_text(const SpikeRecovery& result) {
    QString text =
        verdict_text(result.wording) + text_row(QObject::tr("Capacity"), result.capacity.wording.headline);
    for (const SpikeTrial& trial : result.trials) {
        text += text_row(QObject::tr("Spike"), describe(trial));
    }
    return text + server_rows(result.capacity.ramp);
}

QByteArray junit_xml(const RunInfo& info, const Search& search) {
    auto cases = cases_of({"run", any_succeeded(search), search.wording.whole()}, search.thresholds);
    if (search.within_thresholds) {
        cases.push_back(
            {"within_thresholds", some_rate_passes(*search.within_thresholds), search.wording.whole()});
    }
    return suite_xml(info, cases, search_text(search));
}

} // namespace kneepoint
