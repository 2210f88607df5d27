#include "core/net/connection_pool.h"
#include "core/net/endpoint.h"
#include "core/platform/readiness_reactor.h"
#include "core/protocols/stream.h"
#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_reactor.h"

namespace kneepoint::test::reactors_test {

using namespace std::chrono_literals;

/// Null for the simulated one, and for one that this system lacks.
std::unique_ptr<Reactor> real_reactor(const QString& name) {
    std::unique_ptr<Reactor> reactor = name == "io_uring" ? make_uring_reactor()
                                       : name == "epoll"  ? make_readiness_reactor()
                                                          : make_portable_reactor();
    return reactor && reactor->name() == name ? std::move(reactor) : nullptr;
}

std::ptrdiff_t arrivals_between(const SimulatedReactor& reactor, Nanos from, Nanos to) {
    return std::ranges::count_if(reactor.arrivals(), [&](Nanos time) { return time >= from && time < to; });
}

/// Wants no more than the first piece of the body.
struct FirstPiece final : Stream, Connection::Listener {
    void begin(int status, std::string_view /*status_line*/) override { seen << QString::number(status); }
    void header(std::string_view name, std::string_view value) override {
        if (is_word(name, "Content-Type")) {
            seen << QString::fromUtf8(value);
        }
    }
    bool data(std::string_view /*bytes*/) override {
        seen << "data";
        return false;
    }
    void end() override { seen << "end"; }

    void connected(Nanos /*handshake*/) override {}
    void secured(Nanos /*handshake*/) override {}
    void set_room(Connection& /*connection*/, bool /*has_room*/) override {}
    void closed(Connection& /*connection*/) override {}
    void exchange_ended(Exchange& /*exchange*/, const ExchangeResult& ending) override { result = ending; }

    QStringList seen;
    std::optional<ExchangeResult> result;
};

class ReactorsTest : public QObject {
    Q_OBJECT

private slots:
    void every_reactor_gives_a_server_the_same_result_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Reply>("reply");
        QTest::addColumn<QString>("outcome");
        const QByteArray start = "HTTP/1.1 200 OK\r\n";
        for (const char* name : {"io_uring", "epoll", "portable", "simulated"}) {
            const auto row = [&](const char* title, const Reply& reply, const char* outcome) {
                QTest::addRow("%s, %s", name, title) << name << reply << outcome;
            };
            row("whole", {ok_response}, "ok");
            row("large", {respond_with(QByteArray(6'000'000, 'x'))}, "ok");
            row("ended by a close", {start + "\r\nok", {}, Socket::End::Closed}, "ok");
            row("ended by a reset", {start + "\r\nok", {}, Socket::End::Reset}, "reset");
            row("cut short", {start + "Content-Length: 9\r\n\r\nok", {}, Socket::End::Closed}, "reset");
            row("closed unanswered", {{}, {}, Socket::End::Closed}, "reset");
            row("not HTTP", {"hello\r\n"}, "protocol");
            row("silent", {}, "timeout");
            row("absent", {}, "refused");
        }
    }

    void every_reactor_gives_a_server_the_same_result() {
        QFETCH(QString, name);
        QFETCH(Reply, reply);
        QFETCH(QString, outcome);
        const ScriptedServer server([&](Peer& peer) {
            while (!peer.read_request().isEmpty() && peer.write(reply.bytes) && !reply.end) {
            }
            if (reply.end == Socket::End::Reset) {
                peer.abort();
            }
        });
        const std::function<Reply(Nanos)> serve = [&](Nanos) { return reply; };
        const std::unique_ptr<Reactor> reactor =
            name == "simulated" ? std::make_unique<SimulatedReactor>(outcome == "refused" ? nullptr : serve)
                                : real_reactor(name);
        if (!reactor) {
            QSKIP("This system does not have that reactor.");
        }
        Plan plan = one_after_another(
            outcome == "refused" ? QString("127.0.0.1:%1").arg(free_port()) : server.url(), 3);
        plan.timeout_s = outcome == "timeout" ? 0.05 : 30;
        const Run run = run_on(*reactor, plan);
        const Outcomes& vus = run.totals.completed_here;
        QCOMPARE(vus.ok() == 3       ? "ok"
                 : vus.failed() == 3 ? key_of(vus.failures.entries().front().first)
                                     : "mixed",
                 outcome);
        QVERIFY(accounts_for_every_vu(run));
    }

    void timers_fire_in_order_and_never_early() {
        for (const char* name : {"io_uring", "epoll", "portable"}) {
            const auto reactor = real_reactor(name);
            if (!reactor) {
                continue;
            }
            const Clock::time_point start = reactor->now();
            std::deque<Reactor::Timer> timers;
            QList<int> fired;
            for (const int ms : {30, 10, 20, 15}) {
                timers.emplace_back(*reactor).fire_at(
                    start + ms * 1ms, [&, ms] { fired << (reactor->now() >= start + ms * 1ms ? ms : 0); });
            }
            timers.pop_back();
            while (fired.size() < 3) {
                reactor->run_once(start + 1h);
            }
            QCOMPARE(fired, QList({10, 20, 30}));
        }
    }

    void a_stream_can_end_its_response_early() {
        const Nginx nginx;
        for (const HttpVersion version : {HttpVersion::Http1, HttpVersion::Http2}) {
            const QUrl url(version == HttpVersion::Http2 ? nginx.http2_url("/timed") : nginx.url("/timed"));
            const std::vector endpoints{EndpointMaker::of({.http = version}, {}, {})->make(url)};
            const Message message = make_message({"GET", url}, endpoints[0].framing);
            const auto reactor = make_reactor();
            FirstPiece reader;
            Exchange exchange{&message, &reader};
            ConnectionPool pool(*reactor, endpoints, 1, reader);
            for (pool.acquire(0, nullptr)->send(exchange); !reader.result;) {
                reactor->run_once(reactor->now() + 1s);
            }
            QCOMPARE(reader.seen, QStringList({"200", "text/plain", "data", "end"}));
            QCOMPARE(reader.result->status, 200);
        }
    }

    void a_pause_of_ours_opens_few_connections_and_is_booked_as_ours() {
        SimulatedReactor slow([](Nanos) { return Reply{ok_response, 40ms}; });
        slow.pause(300ms, 400ms);
        QCOMPARE(run_on(slow, plan_for("127.0.0.1", "0:5000,2:5000")).totals.completed_here.ok(), 10'000);
        QVERIFY2(slow.connections() < 600, QByteArray::number(slow.connections()));

        SimulatedReactor reactor([](Nanos) { return Reply{ok_response, 200us}; });
        reactor.pause(300ms, 100ms);
        const Run run = run_on(reactor, plan_for("127.0.0.1", "0:50000,0.8:50000"));
        QCOMPARE(run.totals.completed_here.ok(), 40'000);
        QVERIFY2(reactor.connections() < 500, QByteArray::number(reactor.connections()));
        QVERIFY(run.totals.lateness.max_ms() >= 100);
        // Only the few that were under way during the pause waited after they had been sent.
        QVERIFY(run.totals.latency_from_send.percentile_ms(0.99) < 2);
        QVERIFY(run.totals.completed_here.ok_latency.percentile_ms(0.95) > 30);
    }

    void a_thread_that_is_nearly_full_does_not_bury_itself_in_new_connections() {
        // A request takes 6 µs of the thread here, and a connection 30 µs.
        SimulatedReactor reactor([](Nanos) { return Reply{ok_response, 200us}; });
        const Run run = run_on(reactor, plan_for("127.0.0.1", "0:150000,0.4:150000"));
        QCOMPARE(run.totals.completed_here.ok(), 60'000);
        QVERIFY2(reactor.connections() < 300, QByteArray::number(reactor.connections()));
        QVERIFY(run.totals.lateness.max_ms() < 10);
    }

    void users_who_never_pause_connect_as_they_arrive() {
        SimulatedReactor reactor([](Nanos) { return Reply{ok_response, 20us}; });
        Plan plan = plan_for("127.0.0.1", "0:1,1:1");
        plan.load = UserLoad{profile("0:1000,0.1:1000")};
        run_on(reactor, plan);
        QCOMPARE(reactor.connections(), 1000);
    }

    void arrivals_stay_open_when_the_server_hangs_even_after_a_pause() {
        for (const Nanos pause : {0ms, 100ms}) {
            SimulatedReactor reactor([](Nanos time) {
                return time < 400ms ? Reply{ok_response, 1ms} : Reply();
            });
            reactor.pause(300ms, pause);
            const Run run = run_on(reactor, plan_for("127.0.0.1", "0:5000,2:5000"));
            for (Nanos from = 400ms; from < 1900ms; from += 100ms) {
                QVERIFY2(arrivals_between(reactor, from, from + 100ms) >= 498,
                         QByteArray::number(to_ms(from)));
            }
            QCOMPARE(std::ssize(reactor.arrivals()), 10'000);
            QVERIFY(run.totals.lateness.max_ms() < to_ms(pause) + 1);
        }
    }

    void catching_up_makes_no_timeout_of_a_server_that_is_in_time() {
        SimulatedReactor reactor([](Nanos time) { return Reply{ok_response, time < 1s ? 20ms : 800ms}; });
        reactor.pause(1s, 300ms);
        Plan plan = plan_for("127.0.0.1", "0:2000,3:2000");
        plan.timeout_s = 0.85;
        const Run run = run_on(reactor, plan);
        QCOMPARE(run.totals.completed_here.ok(), 6000);
        // The connections do not come free, so the backlog does not wait for them.
        QVERIFY(arrivals_between(reactor, 0s, 1500ms) > 2950);
    }

    void only_high_rates_are_batched() {
        for (const int rate : {2000, 50'000}) {
            SimulatedReactor reactor([](Nanos) { return Reply{ok_response, 50us}; });
            const Run run = run_on(reactor, plan_for("127.0.0.1", QString("0:%1,0.5:%1").arg(rate)));
            const double late_ms = run.totals.lateness.percentile_ms(0.5);
            QVERIFY2(rate == 2000 ? late_ms < 0.01 && reactor.connections() == 1
                                  : late_ms > 0.03 && late_ms < 1,
                     QByteArray::number(late_ms));
            // The wait for a batch is part of the latency.
            QVERIFY(run.totals.completed_here.ok_latency.mean_ms() >= 0.05 + run.totals.lateness.mean_ms());
        }
    }
};

KNEEPOINT_SUITE(ReactorsTest)

} // namespace kneepoint::test::reactors_test

#include "reactors_test.moc"
