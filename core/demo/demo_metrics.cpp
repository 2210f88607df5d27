#include "core/demo/demo_metrics.h"

#include "core/base/format.h"

namespace kneepoint {

QByteArray demo_metrics(const DemoSettings& settings, const ServiceQueue::Use& use,
                        const std::optional<DemoStreams::BatchUse>& batch) {
    // The utilisation of what is not the bottleneck, once that is full.
    constexpr double cpu_share = 0.46;
    constexpr double database_share = 0.6;
    const auto is = [&](DemoBottleneck bottleneck) { return settings.bottleneck == bottleneck; };
    const double size = settings.workers;
    const auto waiting = static_cast<double>(use.waiting);
    // A request that waits further down holds a worker all the while.
    const bool holds_workers = !is(DemoBottleneck::Workers);
    struct Line {
        QByteArray name;
        double value;
    };
    std::vector<Line> lines{
        {"demo_workers", size + (holds_workers ? std::max(settings.queue, settings.workers) : 0)},
        {"demo_workers_busy", static_cast<double>(use.working) + (holds_workers ? waiting : 0)},
        {"demo_workers_waiting", holds_workers ? 0 : waiting},
        {"demo_database_connections", size},
        {"demo_database_busy_seconds_total",
         use.busy_s * (is(DemoBottleneck::Database) ? 1 : database_share)},
        {"demo_database_waiting", is(DemoBottleneck::Database) ? waiting : 0},
        {"demo_cpu_cores", size},
        {"demo_cpu_seconds_total", use.busy_s * (is(DemoBottleneck::Cpu) ? 1 : cpu_share)},
        {"demo_served_total", static_cast<double>(use.served)},
        {"demo_refused_total", static_cast<double>(use.refused)}};
    if (batch) {
        lines.insert(lines.end(), {{"demo_batch_places", DemoStreams::batch_places},
                                   {"demo_batch_chats", static_cast<double>(batch->chats)},
                                   {"demo_batch_waiting", static_cast<double>(batch->waiting)}});
    }
    QByteArray page;
    for (const auto& [name, value] : lines) {
        page += "# TYPE " + name + (name.endsWith("_total") ? " counter\n" : " gauge\n") + name + ' ' +
                plain_number(value).toLatin1() + '\n';
    }
    return page;
}

} // namespace kneepoint
