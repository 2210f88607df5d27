#include "core/cluster/agent_account.h"
#include "core/cluster/agent_notes.h"
#include "core/cluster/bundle.h"
#include "core/cluster/hosts.h"
#include "core/cluster/outbox.h"
#include "core/cluster/parcels.h"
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
    void a_batch_over_the_payload_limit_arrives_whole_through_a_lossy_link() {
        Recorder recorder(0);
        for (int i = 0; i < 60'000; ++i) {
            recorder.end_step(i % 200, 1ms * (i % 700), {}, 37us * i);
        }
        recorder.start(1ms);
        Intervals additions = recorder.take(0ms, 0ms).additions;
        additions[0].traffic.resize(1000, {.bytes = {1'000'000, 2'000'000}});
        Outbox outbox(3, 1);
        outbox.add({.additions = additions, .reported_until = 1s, .sealed_before = 3});

        constexpr qsizetype max_payload = 4096;
        const Identity agent;
        const Seal seal = agent.seal_with(Identity().id()).value();
        qsizetype largest = 0;
        int sent = 0;
        ParcelReceiver receiver;
        QByteArrayList arrived;
        ParcelSender sender(parcel_size_for(max_payload), [&](const Parcel& parcel) {
            largest = std::max(largest, seal.close("subject", encode(parcel)).size());
            for (int copies = ++sent % 11 == 0 ? 0 : 2; copies > 0; --copies) {
                if (const auto message = receiver.take(parcel)) {
                    arrived << *message;
                }
            }
        });
        Clock::time_point now;
        sender.add(encode(outbox.take({})), now);
        sender.add("next", now);
        for (int orders = 0; orders < 10'000 && sender.unconfirmed() > 0; ++orders) {
            sender.confirm(receiver.count(), now += 250ms);
        }
        QVERIFY(receiver.count() > 11 && largest <= max_payload);
        QCOMPARE(arrived.size(), 2);
        QCOMPARE(arrived[1], "next");
        const Intervals got = decode_delivery(arrived[0]).value().batch.additions;
        for (const auto& [slice, interval] : additions) {
            QVERIFY(got.at(slice).steps == interval.steps && got.at(slice).traffic == interval.traffic);
        }
        recorder.withdraw(1ms, Drop::Ports);
        const Delivery withdrawal{recorder.take(1s, Nanos::max())};
        QCOMPARE(decode_delivery(encode(withdrawal)).value().batch.additions.at(0).sent, -1);
    }

    void only_the_addressee_opens_a_sealed_message_and_only_unchanged() {
        const Identity run;
        const Identity agent;
        const QByteArray sealed = run.seal_with(agent.id())->close("subject", "hunter2");
        const Seal own = agent.seal_with(Seal::sender_of(sealed)).value();
        QCOMPARE(own.open("subject", sealed).value(), "hunter2");
        QVERIFY(!sealed.contains("hunter2") && !own.open("other", sealed));
        QVERIFY(!Identity().seal_with(run.id())->open("subject", sealed));
        for (qsizetype i = 0; i < sealed.size(); ++i) {
            QByteArray changed = sealed;
            changed[i] = static_cast<char>(sealed[i] ^ 1);
            QVERIFY(!own.open("subject", changed) && !own.open("subject", sealed.left(i)));
        }
        // With this key, the shared secret would be zero.
        QVERIFY(!run.seal_with(QString(64, '0')) && !run.seal_with("abc"));
    }

    void counts_that_would_overflow_a_sum_lose_the_agent() {
        const Plan plan = plan_for("localhost", "0:5,2:5");
        constexpr std::int64_t huge = 1LL << 56;
        for (const Interval& forged :
             {Interval{.sent = huge}, Interval{.resent = huge},
              Interval{.workers = {{0, {.cpu = Nanos(huge)}}}}, Interval{.traffic = {{.bytes = {huge, 0}}}},
              Interval{.steps = {{.started = huge}}}}) {
            AgentAccount account(plan, {}, {});
            std::vector<Batch> batches;
            for (std::int64_t i = 0; i < 200; ++i) {
                account.take(decode_delivery(encode(Delivery{{.sequence = i, .additions = {{0, forged}}}})),
                             1s, batches);
            }
            QVERIFY(account.is_lost());
            QCOMPARE(batches.size(), 64U);
        }
    }

    void each_distinct_note_reaches_the_run_once_also_from_the_last_batch() {
        const Plan plan = plan_for("localhost", "0:5,2:5");
        std::deque<AgentAccount> accounts;
        for (int i = 0; i < 3; ++i) {
            AgentAccount& account = accounts.emplace_back(plan, Share{i, 3}, AgentRecord{QString::number(i)});
            Outbox outbox(i, 1);
            std::vector<Batch> batches;
            for (int sequence = 0; sequence < 3; ++sequence) {
                outbox.add({.sequence = sequence, .last = sequence == 2});
                const QStringList notes =
                    QStringList{"A.", "B.", "C."} + QStringList(sequence == 2 && i > 0 ? 1 : 0, "Late.");
                account.take(decode_delivery(encode(outbox.take(notes))), 1s, batches);
            }
        }
        QCOMPARE(merged_notes(accounts), QStringList({"A.", "B.", "C.", "1, 2: Late."}));
    }

    void allowed_hosts_take_every_form_and_nothing_else() {
        for (const QString host : {"shop.test", "*.shop.test", "*", "10.0.0.0/24", "::1", "fd00::/8"}) {
            QCOMPARE(parse_allowed_host(host.toUpper()).value(), host);
        }
        for (const char* host : {"", "*.", "a.*.test", "http://shop.test", "shop.test:80", "10.0.0.0/33"}) {
            QVERIFY2(!parse_allowed_host(host), host);
        }
    }

    void a_broker_is_remote_unless_every_url_names_this_machine() {
        for (const char* url :
             {"localhost", "nats://a:b@c@127.0.0.9:1", "tls://[::1]:4222,nats://LOCALHOST"}) {
            QVERIFY2(!NatsOptions{url}.is_remote(), url);
        }
        for (const char* url :
             {"nats://localhost@shop.test", "localhost,shop.test", "localhost.shop.test:1"}) {
            QVERIFY2(NatsOptions{url}.is_remote(), url);
        }
    }

    void a_bundle_holds_no_event_and_no_value_that_the_requests_do_not_use() {
        QProcessEnvironment environment;
        environment.insert("USED", "for-agents");
        environment.insert("OWN", "for-commands");
        const QByteArray bundle =
            pack(plan_of("{'profile': {'points': '0:1,9:1'}, 'requests': [{'url': 'localhost/${env:USED}'}], "
                         "'events': [{'time_s': 1, 'command': ['restart', '${env:OWN}']}]}",
                         {}),
                 environment)
                .value();
        QVERIFY(bundle.contains("for-agents") && !bundle.contains("for-commands") &&
                !bundle.contains("restart"));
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
            account.take(Delivery{recorder.take(1100ms, schedule.due(started))}, 1100ms, batches);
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
