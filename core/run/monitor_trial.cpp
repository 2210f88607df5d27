#include "core/run/monitor_trial.h"

#include "core/analysis/resources/resource_use.h"
#include "core/base/format.h"
#include "core/monitor/monitors.h"

namespace kneepoint {

Result<QStringList> try_monitors(const Plan& plan, const QProcessEnvironment& environment) {
    return Monitors::start(plan.monitors, plan, environment)
        .map([&](const std::unique_ptr<Monitors>& monitors) {
            monitors->watch_idle(StopFlag());
            monitors->set_load_start(Clock::now());
            monitors->finish();
            std::vector<MetricSource> sources;
            for (const Reading& reading : monitors->take()) {
                add_reading(sources, reading);
            }
            QStringList lines;
            for (const MetricSource& source : sources) {
                constexpr qsizetype most_named = 8;
                QStringList names;
                std::ranges::transform(find_resources(source, plan.resources, TimeGrid(), Gaps::Kept),
                                       std::back_inserter(names), &ResourceUse::name);
                names.removeDuplicates();
                const QString found = names.isEmpty() ? QObject::tr("no known resource")
                                                      : names.mid(0, most_named).join(", ") +
                                                            (names.size() > most_named ? ", …" : "");
                if (!source.metrics.isEmpty()) {
                    lines << QObject::tr("%1 has %2 series: %3.")
                                 .arg(source.name, format_count(source.metrics.size()), found);
                }
                lines << describe_troubles(source);
            }
            return lines;
        });
}

} // namespace kneepoint
