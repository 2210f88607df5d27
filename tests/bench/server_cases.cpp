#include "tests/bench/server_cases.h"

#include "tests/support/application_servers.h"

#include <QJsonArray>
#include <QNetworkProxy>
#include <QTcpSocket>
#include <QThread>

namespace kneepoint::bench {

using namespace test;

namespace {

// Every server takes about 60 requests a second, so that all of them together leave two cores mostly idle.
constexpr int workers = 6;
constexpr int limit_per_s = 60;
constexpr int burst_s = 2;

struct ServerKind {
    QString name;
    std::function<std::shared_ptr<const ServerProcess>()> start;
    QString story;
    bool pay_is_apart = false;
};

struct PlanKind {
    QString name;
    std::vector<CaseScenario> scenarios;
};

const ServerKind gunicorn{"gunicorn", [] { return std::make_shared<Gunicorn>(workers); },
                          "queues, then times out"};
const ServerKind php{"php", [] { return std::make_shared<PhpBehindNginx>(workers, 64); }, "queues, then 502"};
const ServerKind tomcat{"tomcat", [] { return std::make_shared<Tomcat>(workers); }, "queues, then times out"};
const ServerKind haproxy{"haproxy", [] { return std::make_shared<HaproxyPools>(workers, 2); },
                         "queues for a second, then 503", true};
const ServerKind limiter{"limiter", [] { return std::make_shared<NginxLimiter>(limit_per_s, 10, burst_s); },
                         "429 after a burst", true};

const PlanKind one_request{"one", {{"Visit", 1, {{"Page", 0.1}}}}};
const PlanKind journey{"journey", {{"Shop", 1, {{"Home", 0.04, 1}, {"Search", 0.16, 1}, {"Order", 0.1}}}}};
const PlanKind mix{"mix", {{"Browse", 3, {{"Item", 0.06}}}, {"Buy", 1, {{"Cart", 0.08, 1}, {"Pay", 0.2}}}}};

std::vector<ServerCase> start_cases(const std::vector<ServerKind>& servers,
                                    const std::vector<PlanKind>& plans) {
    std::vector<ServerCase> cases;
    for (const ServerKind& server : servers) {
        for (const PlanKind& plan : plans) {
            cases.push_back({server.name + '-' + plan.name, server.start(), server.story, server.pay_is_apart,
                             plan.scenarios});
        }
    }
    return cases;
}

} // namespace

QString ServerCase::url_of(const CaseStep& step) const {
    return server->url(QString("/%1?seconds=%2").arg(step.name.toLower()).arg(step.cost_s));
}

QJsonObject ServerCase::plan_json() const {
    QJsonArray all;
    for (const CaseScenario& scenario : scenarios) {
        QJsonArray requests;
        for (const CaseStep& step : scenario.steps) {
            requests << QJsonObject{{"name", step.name},
                                    {"url", url_of(step)},
                                    {"think_s", QJsonArray{0.5 * step.think_s, 1.5 * step.think_s}}};
        }
        all << QJsonObject{{"name", scenario.name}, {"weight", scenario.weight}, {"requests", requests}};
    }
    return {{"scenarios", all}, {"profile", QJsonObject{{"points", "0:1,10:1"}}}};
}

void ServerCase::wait_until_idle() const {
    // Queues are first come, first served, so this request's response follows all that were abandoned.
    QTcpSocket socket;
    socket.setProxy(QNetworkProxy::NoProxy);
    socket.connectToHost(QHostAddress::LocalHost, server->port());
    socket.write("GET /?seconds=0.001 HTTP/1.0\r\n\r\n");
    if (!socket.waitForReadyRead(60'000)) {
        qFatal("The server of %s no longer responds.", qPrintable(name));
    }
    QThread::sleep(burst_s + 1);
}

std::vector<ServerCase> start_capacity_cases() {
    return start_cases({gunicorn, php, tomcat, haproxy, limiter}, {one_request, journey, mix});
}

std::vector<ServerCase> start_linearity_cases() {
    return start_cases({haproxy, limiter}, {one_request});
}

} // namespace kneepoint::bench
