#include "core/demo/demo_server.h"
#include "core/metrics/collector.h"
#include "core/metrics/encoding.h"
#include "core/stats/descriptive.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"

#include <rapidcheck.h>

namespace kneepoint::test::properties_test {

namespace {

/// Whole seconds and even levels, so that the area is a whole number that needs no floating point.
std::pair<Profile, std::int64_t> any_profile() {
    std::vector<Point> points{{0, 2.0 * *rc::gen::inRange(0, 50)}};
    std::int64_t area = 0;
    for (int left = *rc::gen::inRange(1, 8); left > 0; --left) {
        const std::int64_t length = *rc::gen::inRange(0, 6);
        const std::int64_t half_level = *rc::gen::oneOf(rc::gen::just(0), rc::gen::inRange(0, 50));
        area += length * (half_level + std::llround(points.back().level / 2));
        points.push_back({points.back().time_s + length, 2.0 * half_level});
    }
    return {Profile(points), area};
}

Spacing any_spacing() {
    return *rc::gen::element(Spacing::Even, Spacing::Poisson);
}

} // namespace

class PropertiesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("RC_PARAMS", "seed=1 max_success=200"); }

    void the_schedule_has_exactly_the_area() {
        QCOMPARE(Schedule(profile("0:0,300:0.4,2100:0.4"), Spacing::Even, 1).size(), 780);
        QVERIFY(rc::check([] {
            const auto [curve, area] = any_profile();
            RC_ASSERT(Schedule(curve, any_spacing(), 1).size() == area);
        }));
    }

    void vus_are_due_in_order_and_never_where_the_profile_is_zero() {
        QVERIFY(rc::check([] {
            const Profile curve = any_profile().first;
            const Schedule schedule(curve, any_spacing(), *rc::gen::inRange(0, 100));
            for (std::int64_t i = 0; i < schedule.size(); ++i) {
                const Nanos due = schedule.due(i);
                RC_ASSERT(i == 0 || schedule.due(i - 1) <= due);
                RC_ASSERT(curve.level_at(to_seconds(due) - 1e-8) > 0);
                RC_ASSERT(schedule.count_due_by(due) > i && schedule.count_due_by(due - Nanos(1)) <= i);
            }
        }));
    }

    void shares_together_are_the_whole_schedule() {
        QVERIFY(rc::check([] {
            const Profile curve = any_profile().first;
            const Spacing spacing = any_spacing();
            const int stride = *rc::gen::inRange(1, 6);
            const Schedule whole(curve, spacing, 3);
            std::int64_t count = 0;
            for (int offset = 0; offset < stride; ++offset) {
                const Schedule share(curve, spacing, 3, {offset, stride});
                for (std::int64_t i = 0; i < share.size(); ++i, ++count) {
                    RC_ASSERT(share.due(i) == whole.due(i * stride + offset));
                }
            }
            RC_ASSERT(count == whole.size());
        }));
    }

    void poisson_gaps_are_exponential() {
        const Schedule schedule(profile("0:1000,100:1000"), Spacing::Poisson, 5);
        std::vector<double> gaps_ms;
        for (std::int64_t i = 1; i < schedule.size(); ++i) {
            gaps_ms.push_back(to_ms(schedule.due(i) - schedule.due(i - 1)));
        }
        VERIFY_NEAR(variance(gaps_ms), 1.0, 0.03);
        VERIFY_NEAR(median(gaps_ms), std::log(2), 0.01);
    }

    void merged_percentiles_are_within_a_percent_of_the_exact_ones() {
        QVERIFY(rc::check([] {
            const auto exponents = *rc::gen::nonEmpty(
                rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(3000, 12000))));
            std::array<Histogram, 2> parts;
            std::vector<double> exact_ms;
            for (const int exponent : exponents) {
                const Nanos value(std::llround(std::pow(10, exponent / 1000.0)));
                parts.at(exponent % 2).record(value);
                exact_ms.push_back(to_ms(value));
            }
            parts[0] += parts[1];
            std::ranges::sort(exact_ms);
            for (const std::size_t percent : {50, 90, 99}) {
                const double found = parts[0].percentile_ms(percent / 100.0);
                RC_ASSERT(std::abs(found / exact_ms[(exact_ms.size() * percent + 99) / 100 - 1] - 1) <= 0.01);
                RC_ASSERT(found >= exact_ms.front() && found <= exact_ms.back());
            }
            RC_ASSERT(Histogram::from_cbor(parts[0].to_cbor()) == parts[0]);
        }));
    }

    void a_percentile_of_durations_of_zero_is_zero() {
        Histogram durations;
        durations.record(Nanos(), 3);
        durations.record(from_seconds(1));
        QCOMPARE(durations.percentile_ms(0.5), 0.0);
    }

    void a_batch_that_comes_twice_counts_once() {
        Recorder recorder(0);
        recorder.start(from_seconds(0.9));
        recorder.end(from_seconds(0.9), from_seconds(2.1), {}, {});
        const Batch batch = recorder.take(from_seconds(3), Nanos::max());
        Collector collector(1);
        collector.add(batch);
        collector.add(batch);
        QCOMPARE(collector.totals().sent, 1);
        QCOMPARE(collector.series().at(0).planned_here.ok, 1);
        QCOMPARE(collector.series().at(2).completed_here.ok, 1);
        QCOMPARE(decode_interval(encode_interval(collector.totals())), collector.totals());
    }

    void every_vu_is_accounted_for_whatever_the_server_does_and_whenever_stop_comes() {
        std::atomic<unsigned> turn = 0;
        const ScriptedServer faulty([&](Peer& peer) {
            while (!peer.read_request().isEmpty()) {
                switch (turn++ * 2654435761U >> 28) {
                case 0:
                    return;
                case 1:
                    peer.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort");
                    return;
                case 2:
                    peer.write("nonsense\r\n\r\n");
                    break;
                case 3:
                    peer.wait_for_close();
                    return;
                case 4:
                    peer.write("HTTP/1.1 500 No\r\nContent-Length: 0\r\n\r\n");
                    break;
                case 5:
                    peer.write(ok_response);
                    return;
                default:
                    peer.write(ok_response);
                }
            }
        });
        const Nginx nginx;
        const auto server = start_demo_server({.workers = 4, .service_ms = 30, .queue = 20}, 0).value();
        rc::detail::TestParams few{.seed = 1, .maxSuccess = 36, .disableShrinking = true};
        const auto property = [&] {
            const auto any = [](int from, int to) {
                return *rc::gen::resize(100, rc::gen::inRange(from, to));
            };
            Plan plan = plan_with(std::vector<Request>(any(1, 3)));
            plan.load = RateLoad{
                Profile({{0, 1.0 * any(0, 900)}, {0.4, 1.0 * any(10, 900)}, {0.8, 1.0 * any(0, 900)}}),
                {any_spacing()}};
            plan.timeout_s = any(50, 900) / 1000.0;
            plan.threads = any(1, 4);
            plan.max_connections = any(5, 60);
            const std::array urls{server->url(),
                                  faulty.url(),
                                  faulty.url(),
                                  nginx.strict_http2_url("/slow"),
                                  nginx.strict_http2_url(),
                                  QString("127.0.0.1:%1").arg(free_port())};
            const int target = any(0, urls.size());
            for (Node* step : load_requests(plan)) {
                step->request() = {.url = urls.at(target), .think = {0, any(0, 3) / 10.0}};
            }
            plan.http =
                target == 3 || target == 4 || any(0, 6) == 0 ? HttpVersion::Http2 : HttpVersion::Http1;
            if (any(0, 3) == 0) {
                plan.load = UserLoad{curve_of(plan.load)};
            }
            plan.connection_per_vu = any(0, 4) == 0;
            plan.keep_alive = any(0, 5) > 0;
            StopFlag stop;
            const std::jthread stopper([&stop, wait_ms = any(100, 1000)] {
                std::this_thread::sleep_for(std::chrono::milliseconds(wait_ms));
                stop = true;
            });
            const auto outcome = execute_run(plan, {}, stop);
            RC_PRE(outcome.has_value());
            RC_ASSERT(accounts_for_every_vu(outcome->report->run));
        };
        const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), few);
        QVERIFY(result.is<rc::detail::SuccessResult>());
    }
};

KNEEPOINT_SUITE(PropertiesTest)

} // namespace kneepoint::test::properties_test

#include "properties_test.moc"
