#include "core/base/format.h"
#include "core/metrics/collector.h"
#include "core/stats/descriptive.h"
#include "core/store/run_file.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/support/checks.h"
#include "tests/window_driver/window_driver.h"

#include <QWheelEvent>

#include <random>

namespace kneepoint::bench {

/// A day's load on a server that takes 400 VU/s, through the real ledger, collector, analysis and run file.
void feed_one_day(const QString& path) {
    const Plan plan = test::plan_for("localhost", "0:0,12h:500,24h:0");
    RunInfo info{"One day", QDateTime::currentDateTime()};
    RunWriter writer = RunWriter::create(path, info, plan).value();
    const Schedule schedule(total_profile(plan), Spacing::Even, 1);
    Recorder recorder(0);
    Collector collector(1);
    SharedReport shown;
    std::mt19937_64 random(1);
    std::lognormal_distribution<double> latency_s(std::log(0.02), 0.5);
    std::int64_t next = 0;
    for (int second = 1; second <= duration_s(plan); ++second) {
        const Nanos now = std::chrono::seconds(second);
        for (; next < schedule.size() && schedule.due(next) <= now; ++next) {
            const Nanos due = schedule.due(next);
            const Nanos latency = from_seconds(latency_s(random));
            recorder.note_lateness(due, latency / 200);
            recorder.start(due);
            const bool fits =
                std::uniform_real_distribution()(random) * total_profile(plan).level_at(second) < 400;
            recorder.end(due, due + latency, fits ? std::nullopt : std::optional(http_cause(503)),
                         {.wait = latency});
        }
        recorder.note_health(now - std::chrono::seconds(1), now, {slice_length, slice_length}, 20, false);
        collector.add(recorder.take(now, now));
        info.duration_s = info.observed_s = second;
        info.state = second == duration_s(plan) ? RunState::Finished : RunState::Running;
        if (second % 7200 == 0) {
            // As a run on the command line does.
            shown.reset();
            shown = analyse(make_run(info, plan, collector.series(), collector.totals()));
        }
        if (second % 20 == 0 && !writer.commit(collector, info, {})) {
            qFatal("Cannot write %s.", qPrintable(path));
        }
    }
}

void long_run() {
    const QTemporaryDir folder;
    const QString path = folder.filePath("day.kneepoint");
    const Measured fed = measure({QCoreApplication::applicationFilePath(), "--feed", path});
    report("24 hours fed in simulated time",
           QString("%1 MB of memory, a file of %2")
               .arg(format_number(fed.peak_mb), format_bytes(static_cast<double>(QFileInfo(path).size()))));
    const Measured read = measure_kneepoint({"analyze", path});
    report("  analyze", QString("%1 s, %2 MB. %3")
                            .arg(format_number(read.seconds), format_number(read.peak_mb),
                                 read.ended.json()["sentence"].toString().section('.', 0, 0)));

    test::WindowDriver user;
    Clock::time_point began = Clock::now();
    user.window().open(path);
    while (!user.workspace().scene().report) {
        QTest::qWait(5);
    }
    QCoreApplication::processEvents();
    report("  opened and drawn in the window", format_duration(to_seconds(Clock::now() - began)));
    QWidget* chart = user.find("throughput_chart");
    std::vector<double> frames_ms;
    for (int step = 0; step < 80; ++step) {
        began = Clock::now();
        QWheelEvent wheel(chart->rect().center(), {}, {}, {0, step < 40 ? 120 : -120}, {}, {},
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(chart, &wheel);
        QCoreApplication::processEvents();
        QCoreApplication::processEvents();
        frames_ms.push_back(to_ms(Clock::now() - began));
    }
    report("  a step of the zoom, median and longest",
           format_latency(median(frames_ms)) + ", " + format_latency(quantile(frames_ms, 1)));
}

} // namespace kneepoint::bench
