#include "core/base/format.h"
#include "core/import/jtl/jtl_import.h"
#include "core/report/report.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QTemporaryDir>
#include <queue>

#include <random>

namespace kneepoint::bench {
namespace {

/// About an hour of 1,000 threads and 20 labels, in JMeter's default columns and in the order of their ends.
void write_results(const QString& path, int rows) {
    constexpr int threads = 1000;
    std::mt19937_64 random(1);
    std::lognormal_distribution<double> elapsed_ms(std::log(100), 0.7);
    // The end, the start and the thread of each sample that is under way.
    using Sample = std::array<long long, 3>;
    std::priority_queue<Sample, std::vector<Sample>, std::greater<>> under_way;
    const auto start = [&](long long at_ms, long long thread) {
        under_way.push({at_ms + std::llround(elapsed_ms(random)), at_ms, thread});
    };
    for (int thread = 0; thread < threads; ++thread) {
        start(thread, thread);
    }
    QFile file(path);
    file.open(QIODevice::WriteOnly);
    file.write(
        "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,"
        "bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect\n");
    for (int row = 0; row < rows; ++row) {
        const auto [end_ms, start_ms, thread] = under_way.top();
        under_way.pop();
        const bool ok = random() % 100 != 0;
        const auto page = static_cast<int>(random() % 20);
        std::array<char, 256> line{};
        file.write(line.data(),
                   std::snprintf(line.data(), line.size(),
                                 "%lld,%lld,Page %d,%s,Thread Group "
                                 "1-%lld,text,%s,,13630,390,%d,%d,http://localhost/page/%d,%lld,0,0\n",
                                 1'700'000'000'000 + start_ms, end_ms - start_ms, page,
                                 ok ? "200,OK" : "503,Service Unavailable", thread + 1, ok ? "true" : "false",
                                 threads, threads, page, (end_ms - start_ms) * 9 / 10));
        start(end_ms + 230, thread);
    }
    if (!file.flush()) {
        qFatal("Cannot write %s.", qPrintable(path));
    }
}

} // namespace

void import_results(const QString& path, const QString& store_path) {
    const StopFlag never;
    auto run = import_jtl(path, {.store_path = store_path}, never);
    if (!run) {
        qFatal("%s", qPrintable(run.error().message));
    }
    std::printf("%lld", static_cast<long long>(analyse(std::move(*run))->run.totals.sent));
}

void jmeter_results() {
    const QTemporaryDir folder;
    const QString path = folder.filePath("results.jtl");
    write_results(path, 10'000'000);
    const auto time = [&](const QString& name, const QString& store_path) {
        const Measured read =
            measure({QCoreApplication::applicationFilePath(), "--import", path, store_path});
        report(name,
               QString("%1 samples in %2 s (%3 s of CPU), %4 MB")
                   .arg(format_count(std::llround(read.figure(R"((\d+))"))), format_number(read.seconds),
                        format_number(read.cpu_us / 1e6), format_number(read.peak_mb)));
    };
    time(format_bytes(static_cast<double>(QFileInfo(path).size())) + " of JMeter's CSV, read and analysed",
         {});
    time("  and stored as a run", folder.filePath("results.kneepoint"));
}

} // namespace kneepoint::bench
