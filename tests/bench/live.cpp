#include "core/base/format.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"

namespace kneepoint::bench {

void live() {
    const auto json_of = [](const QStringList& arguments) {
        return test::kneepoint(arguments + QStringList{"--json"}).json();
    };
    const auto number = [](const QJsonValue& value) {
        return value.isDouble() ? format_number(value.toDouble()) : QString("none");
    };
    const QTemporaryDir folder;
    test::Nginx nginx;
    report("nginx at 200 a second, by a ramp", number(json_of({"run", nginx.url("/limited"), "--profile",
                                                               "0:0,20:400"})["breaking_point"]["rate"]));
    report("  by a search", number(json_of({"search", nginx.url("/limited"), "--max-rate", "350", "--seconds",
                                            "2"})["capacity"]["rate"]));

    const test::DemoProcess demo({"--workers", "8", "--service-ms", "40"});
    const QJsonValue peak =
        json_of({"run", demo.url(), "--unit", "users", "--profile", "0:1,12:24"})["breaking_point"];
    report("A peak of 200 VU/s at 8 users", number(peak["rate"]) + " at " + number(peak["users"]));

    const test::Haproxy haproxy({demo.port()}, 4);
    const QString ramp = folder.filePath("ramp.kneepoint");
    json_of({"run", haproxy.url(), "--profile", "0:0,16:220", "--out", ramp});
    const QJsonValue trapezoid =
        json_of({"run", haproxy.url(), "--profile", "0:0,3:180,10:180,13:0,15:0", "--predict-from", ramp});
    report("Failures behind HAProxy: predicted, measured",
           number(trapezoid["prediction"]["models"][0]["failed"]) + ", " + number(trapezoid["failed"]));

    nginx.take_log();
    const QString killed = folder.filePath("killed.kneepoint");
    test::Program program({"run", nginx.url(), "--profile", "0:100,600:100", "--out", killed});
    QTest::qSleep(3900);
    program.signal(SIGKILL);
    program.wait();
    const qsizetype lost = nginx.take_log().size() - json_of({"analyze", killed})["sent"].toInt();
    report("Lost with a killed run (at most 2 s)", format_duration(static_cast<double>(lost) / 100));
}

} // namespace kneepoint::bench
