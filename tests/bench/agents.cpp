#include "core/base/format.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_agents.h"

namespace kneepoint::bench {

void agents() {
    constexpr int count = 200;
    constexpr int seconds = 30;
    const auto nats = on_server_core<test::NatsServer>();
    const auto crowd = [&] {
        const OnCore beside_nats(0);
        return std::make_unique<test::SimulatedAgents>(nats->url(),
                                                       test::SimulatedAgents::Options{.count = count});
    }();
    const OnCore coordinator_core(1);
    const QTemporaryDir folder;
    const Measured run = measure_kneepoint(
        {"run", "localhost", "--profile", QString("0:%1,%2:%1").arg(1000 * count).arg(seconds), "--nats",
         nats->url(), "--agents", QString::number(count), "--out", folder.filePath("run.kneepoint")});
    const QJsonValue summary = run.ended.json();
    report("200 agents, 1,000 VU/s each: VUs merged",
           format_count(summary["ok"].toInteger()) + " of " + format_count(summary["planned"].toInteger()));
    report("  the coordinator's CPU", format_percent(run.cpu_us / 1e6 / seconds) + " of a core");
    report("  its memory", format_number(run.peak_mb) + " MB");
    report("  its time beyond the load's 30 s", format_duration(run.seconds - seconds));
}

} // namespace kneepoint::bench
