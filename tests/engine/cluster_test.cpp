#include "core/cluster/agent_account.h"
#include "core/cluster/bundle.h"
#include "core/cluster/outbox.h"
#include "core/metrics/collector.h"
#include "core/plan/plan_file.h"
#include "core/plan/sharding.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_agents.h"

#include <QCborMap>

namespace kneepoint::test::cluster_test {

using namespace kneepoint::cluster;
using namespace std::chrono_literals;

class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void a_batch_over_the_payload_limit_splits_and_adds_up_again() {
        Recorder recorder(0);
        for (int i = 0; i < 60'000; ++i) {
            recorder.end_step(i % 200, 1ms * (i % 700), {}, 37us * i);
        }
        recorder.start(1ms);
        const Intervals additions = recorder.take(0ms, 0ms).additions;
        recorder.withdraw(1ms, Drop::Ports);
        const Batch batch = recorder.take(1s, Nanos::max());
        Outbox outbox(3, 1);
        outbox.add({.additions = additions, .reported_until = 1s, .sealed_before = 3});
        const QByteArrayList messages = outbox.take(20'000, {});
        QVERIFY(messages.size() > 5);
        Intervals sum;
        for (const QByteArray& message : messages) {
            QVERIFY(message.size() <= 20'000);
            const Batch piece = decode_delivery(message).value().batch;
            QCOMPARE(piece.sealed_before, &message == &messages.last() ? 3 : 0);
            for (const auto& [slice, addition] : piece.additions) {
                sum[slice] += addition;
            }
        }
        for (const auto& [slice, interval] : additions) {
            QVERIFY(sum.at(slice).steps == interval.steps && sum.at(slice).sent == interval.sent);
        }
        QCOMPARE(decode_delivery(encode(Delivery{batch})).value().batch.additions.at(0).sent, -1);
    }

    void small_scenarios_are_sharded_evenly_and_each_vu_once() {
        Plan plan = plan_for("localhost", "0:4,1:4");
        repeat_first_step(plan, 3);
        split_into_scenarios(plan, {{"A", 1}, {"B", 1}, {"C", 1}});
        for (Node& node : plan.scenarios) {
            node.scenario().share = plan.load;
        }
        std::array<std::int64_t, 3> by_scenario{};
        for (int agent = 0; agent < 3; ++agent) {
            std::int64_t own = 0;
            for (std::size_t i = 0; const Share& share : shards_of(plan, {agent, 3})) {
                const std::int64_t vus = Schedule(curve_of(plan.load), Spacing::Even, 0, share).size();
                own += vus;
                by_scenario.at(i++) += vus;
            }
            QCOMPARE(own, 4);
        }
        QCOMPARE(std::ranges::count(by_scenario, 4), 3);
    }

    void a_lost_agents_share_is_accounted_for_to_the_last_vu() {
        for (const Spacing spacing : {Spacing::Even, Spacing::Poisson}) {
            Plan plan = plan_for("localhost", "0:0,3.1:700");
            set_spacing(plan, spacing);
            const Schedule schedule = schedule_of(plan, {1, 3});
            Recorder recorder(1);
            const std::int64_t started = schedule.count_due_by(1100ms);
            for (std::int64_t i = 0; i < started; ++i) {
                recorder.start(schedule.due(i));
                if (i + 9 < started) {
                    recorder.end(schedule.due(i), schedule.due(i) + 1ms, {}, {});
                }
            }
            AgentAccount account(plan, {1, 3}, {"one"});
            std::vector<Batch> batches;
            account.take({recorder.take(1100ms, schedule.due(started))}, batches);
            account.lose();
            for (const Nanos now : {1500ms, 2600ms, 9000ms}) {
                account.fill_in_lost(now, 3100ms, batches);
            }
            Collector collector(2);
            collector.add({.last = true});
            for (const Batch& batch : batches) {
                collector.add(batch);
                collector.take_changed();
            }
            QVERIFY(collector.all_finished());
            QCOMPARE(collector.totals().planned(), schedule.size());
            QCOMPARE(collector.totals().completed_here.failures.of(Cause::Stopped), 9);
            QCOMPARE(collector.totals().planned_here.ok() + collector.totals().planned_here.failed(),
                     started);
            QCOMPARE(collector.series().at(2).planned(),
                     schedule.count_due_by(3s) - schedule.count_due_by(2s));
        }
    }

    void batches_that_come_twice_and_out_of_order_count_once() {
        const NatsServer nats;
        const SimulatedAgents agents(nats.url(), {.count = 5, .muddles = true});
        const SharedReport report =
            run(plan_for("localhost", "0:1000,2:1000"), {.agents = cluster::Options{{nats.url()}, 5}});
        QCOMPARE(report->run.totals.completed_here.ok(), 2000);
        QCOMPARE(report->run.info.agents.at(4).sent, 400);
        QVERIFY(accounts_for_every_vu(report->run));
    }

    void an_agent_of_another_version_is_named_and_refused() {
        const NatsServer nats;
        const SimulatedAgents agents(nats.url(), {.version = "0.0.1"});
        const auto outcome = execute_run(plan_for("localhost", "0:9,1:9"),
                                         {.agents = cluster::Options{{nats.url()}, 1}}, StopFlag());
        VERIFY_CONTAINS(fault_of(outcome), "simulated-1 is of version 0.0.1");
    }

    void a_bundle_cannot_name_the_agents_own_files_or_commands() {
        const QTemporaryDir folder;
        put_file(folder.filePath("own.txt"), "private");
        QProcessEnvironment environment;
        const auto unpacked = [&](const QString& keys, const QString& request_keys) {
            const Plan plan = plan_of("{'profile': {'points': '0:1,9:1'}, " + keys + " 'requests': [{" +
                                          request_keys + " 'url': 'localhost'}]}",
                                      {}, folder.path());
            return unpack(
                QCborMap{{"plan", QString(plan_to_json(plan, QDir::root()))}}.toCborValue().toCbor(),
                folder.path(), environment);
        };
        for (const char* keys : {"'data': {'file': 'own.txt'},", "'tls': {'ca_file': 'own.txt'},",
                                 "'tls': {'cert_file': 'own.txt'},",
                                 "'setup': {'requests': [{'url': 'localhost', 'body_file': 'own.txt'}]},"}) {
            VERIFY_CONTAINS(fault_of(unpacked(keys, {})), "reads none of its own");
        }
        VERIFY_CONTAINS(fault_of(unpacked({}, "'multipart': [{'name': 'f', 'file': 'own.txt'}],")),
                        "reads none of its own");
        QVERIFY(unpacked("'events': [{'time_s': 1, 'command': ['true']}],", {}).value().events.empty());
    }
};

KNEEPOINT_SUITE(ClusterTest)

} // namespace kneepoint::test::cluster_test

#include "cluster_test.moc"
