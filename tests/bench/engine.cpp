#include "core/base/format.h"
#include "core/stats/descriptive.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/cores.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

#include <QRegularExpression>
#include <QTest>

#include <csignal>

#include <sys/resource.h>

namespace kneepoint::bench {
namespace {

constexpr int rounds = 3;

double cpu_of_children_us() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e6 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

QString spread(const std::vector<double>& values, const QString& unit = {}) {
    const auto [least, most] = std::ranges::minmax(values);
    return QString("%1%2 (%3 to %4)")
        .arg(format_number(median(values)), unit, format_number(least), format_number(most));
}

double longest_stop_s(const QString& url) {
    double longest = 0;
    for (int round = 0; round < rounds; ++round) {
        test::Program program({"run", url, "--profile", "0:500,60:500"});
        QTest::qSleep(1500);
        QElapsedTimer timer;
        timer.start();
        program.signal(SIGINT);
        program.wait();
        longest = std::max(longest, timer.elapsed() / 1000.0);
    }
    return longest;
}

} // namespace

void engine() {
    std::optional<test::Nginx> nginx;
    {
        const OnCore server_core(0);
        nginx.emplace();
    }
    const OnCore client_core(1);
    std::map<QString, std::vector<double>> found;
    for (int round = 0; round < rounds; ++round) {
        double cpu_us = cpu_of_children_us();
        const QJsonValue summary = test::kneepoint({"run", nginx->url("/quiet"), "--profile",
                                                    "0:50000,10:50000", "--threads", "1", "--json"})
                                       .json();
        found["cpu"].push_back((cpu_of_children_us() - cpu_us) / summary["sent"].toDouble());
        found["ok"].push_back(summary["ok"].toDouble() / summary["duration_s"].toDouble());
        found["lost"].push_back(summary["dropped"].toDouble() + summary["failed"].toDouble());
        found["lateness"].push_back(summary["lateness_ms"]["p99"].toDouble());

        cpu_us = cpu_of_children_us();
        QProcess wrk;
        wrk.start("wrk", {"-t1", "-c64", "-d10s", nginx->url("/quiet")});
        wrk.waitForFinished();
        const QString output = wrk.readAll();
        const auto figure = [&](const char* pattern) {
            return QRegularExpression(pattern).match(output).captured(1).toDouble();
        };
        found["wrk"].push_back(figure(R"(Requests/sec:\s*([\d.]+))"));
        found["wrk cpu"].push_back((cpu_of_children_us() - cpu_us) / figure(R"((\d+) requests in)"));
    }
    report("Kneepoint, one thread asked for 50,000 VU/s", spread(found["ok"], " ok/s"));
    report("  dropped or failed, of 500,000", spread(found["lost"]));
    report("  lateness, p99", spread(found["lateness"], " ms"));
    report("  CPU a request", spread(found["cpu"], " µs"));
    report("wrk, one thread and 64 connections, flat out", spread(found["wrk"], " requests/s"));
    report("  CPU a request", spread(found["wrk cpu"], " µs"));
    const test::DemoProcess hung({"--service-ms", "60000", "--queue", "100000"});
    report("Ctrl-C to exit against a hung server, longest", format_duration(longest_stop_s(hung.url())));
}

} // namespace kneepoint::bench
