#include "core/platform/readiness_reactor.h"
#include "tests/support/checks.h"
#include "tests/support/servers.h"
#include "tests/support/simulated_reactor.h"

#include <dlfcn.h>
#include <pthread.h>

namespace kneepoint::test::steady_state_test {

/// The allocations and locks of this thread.
thread_local std::int64_t costly_calls = 0;

} // namespace kneepoint::test::steady_state_test

// A sanitizer has its own of these, and only glibc lets a program reach the originals.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name): these names are glibc's.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_realloc(void* block, std::size_t size);

void* malloc(std::size_t size) noexcept {
    ++kneepoint::test::steady_state_test::costly_calls;
    return __libc_malloc(size);
}

void* realloc(void* block, std::size_t size) noexcept {
    ++kneepoint::test::steady_state_test::costly_calls;
    return __libc_realloc(block, size);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
    static const auto original =
        reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
    ++kneepoint::test::steady_state_test::costly_calls;
    return original(mutex);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
#endif

namespace kneepoint::test::steady_state_test {

class SteadyStateTest : public QObject {
    Q_OBJECT

    Nginx nginx;

private slots:
    void a_request_allocates_nothing_and_takes_no_lock_data() {
        QTest::addColumn<QString>("steps");
        const auto row = [](const char* name, const QString& steps) { QTest::newRow(name) << steps; };
        row("fixed", "{'url': '@/quiet'}");
        row("placeholders",
            R"({'url': '@/quiet/${random}/${random:name}?id=${uuid}&n=${counter}', 'method': 'POST', 'headers': {'X-At': '${now} ${now:ms}'},
        'body': '{\u0022id\u0022: ${uuid}, \u0022mail\u0022: \u0022${random:email}\u0022, \u0022vu\u0022: ${vu}}'})");
        row("checks", "{'url': '@/session', 'expect': {'status': 200, 'contains': 'token', 'lacks': 'error', "
                      "'matches': 't[0-9a-f]+', 'json': {'$.items[0].id': '17', '$.state': 'paid'}, 'has': "
                      "'$.token', 'headers': {'Content-Type': 'json'}, 'max_ms': 60000}}");
        row("a journey",
            R"({'url': '@/session', 'method': 'POST', 'form': {'user': '${random:text}'}, 'retry': {'times': 1},
        'extract': {'token': {'json': '$.token'}, 'id': {'json': '$.items[*].id', 'match': 'random'}, 'word': {'regex': 'p(ai)d'}, 'tag': {'header': 'Server'}, 'sid': {'cookie': 'sid'}}},
        {'url': '@/quiet/orders/${id}?w=${word}', 'auth': {'bearer': '${token}'}, 'headers': {'Cookie': 'theme=${tag}', 'X-Sid': '${sid}'}},
        {'url': '@/quiet'})");
    }

    void a_request_allocates_nothing_and_takes_no_lock() {
        QFETCH(QString, steps);
        // Each slice of a run's figures allocates, and so does a new connection. So one user sends far more
        // VUs than those could account for.
        const auto count = [&](Reactor& reactor, int vus) {
            const Plan plan = plan_of(QString("{'profile': {'unit': 'users', 'points': '0:1,600:1'}, "
                                              "'scenarios': [{'loops': %1, 'requests': [%2]}]}")
                                          .arg(vus)
                                          .arg(steps),
                                      nginx.url(""));
            const std::int64_t before = costly_calls;
            const Run run = run_on(reactor, plan);
            return std::tuple(costly_calls - before, run.totals.completed_here.ok(), run.info.observed_s);
        };
        for (const auto& reactor :
             std::array<std::unique_ptr<Reactor>, 2>{make_reactor(), make_readiness_reactor()}) {
            constexpr int vus = 10'000;
            constexpr double most_for_a_second = 1000;
            const auto [at_first, few, brief_s] = count(*reactor, 100);
            if (at_first == 0) {
                QSKIP("Allocations cannot be counted in this build.");
            }
            const auto [calls, ok, seconds] = count(*reactor, vus);
            QCOMPARE(ok, vus);
            QVERIFY2(static_cast<double>(calls - at_first) < most_for_a_second * (1 + seconds),
                     qPrintable(QString("%1 more in %2 s").arg(calls - at_first).arg(seconds)));
        }
    }
};

KNEEPOINT_SUITE(SteadyStateTest)

} // namespace kneepoint::test::steady_state_test

#include "steady_state_test.moc"
