#include "tests/support/accuracy.h"
#include "tests/support/checks.h"

namespace kneepoint::test::peak_test {

/// The peak of concurrent users' throughput, over many seeds.
class PeakTest : public QObject {
    Q_OBJECT

    static SharedReport simulated(const SimulatedServer& server, const char* points, Think think, int seed) {
        Plan plan = plan_for("localhost", points);
        plan.load = UserLoad{curve_of(plan.load)};
        request_at(plan, 0).think = think;
        return analyse(server.run(plan, seed));
    }

private slots:
    void the_peak_and_its_users_are_found_on_ramps_and_steps() {
        int held = 0;
        constexpr int seeds = 60;
        for (int seed = 0; seed < seeds; ++seed) {
            const ServerKind kind =
                std::array{ServerKind::Constant, ServerKind::Random, ServerKind::Distant}.at(seed % 3);
            SimulatedServer server = server_of(kind, 400, 2);
            server.queue = INFINITY;
            // 400 VU/s at half a second of thought and 20 ms of work take 208 users.
            const SharedReport report = simulated(
                server,
                seed % 2 == 0 ? "0:1,60:500"
                              : "0:50,12:50,12:150,24:150,24:250,36:250,36:350,48:350,48:450,60:450",
                {0.2, 0.8}, seed);
            QVERIFY2(report->verdict.breaking_point,
                     qPrintable(QString::number(seed) + report->wording.whole()));
            const Estimate peak = *report->verdict.breaking_point;
            VERIFY_NEAR(peak.value, 400.0, 16);
            VERIFY_NEAR(report->verdict.scalability->knee->users, 220.0, 45);
            held += peak.low <= 400 && 400 <= peak.high ? 1 : 0;
        }
        QVERIFY2(held >= 0.9 * seeds, qPrintable(QString::number(held)));
    }

    void throughput_that_still_grows_gives_no_peak() {
        for (int seed = 0; seed < 120; ++seed) {
            SimulatedServer server = server_of(seed % 2 == 0 ? ServerKind::Random : ServerKind::HeavyTail,
                                               seed % 3 == 0 ? 30 : 400, 2);
            if (seed % 5 == 0) {
                add_stall(server, seed / 4);
            }
            const char* points = seed % 3 == 0 ? "0:1,60:10" : seed % 3 == 1 ? "0:1,60:140" : "0:100,30:100";
            const SharedReport report = simulated(server, points, {0.2, 0.8}, seed);
            QVERIFY2(report->verdict.kind == Verdict::Kind::NotReached,
                     qPrintable(QString::number(seed) + report->wording.whole()));
        }
    }
};

KNEEPOINT_SUITE(PeakTest)

} // namespace kneepoint::test::peak_test

#include "peak_test.moc"
