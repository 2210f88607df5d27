#include "tests/support/journey_server.h"

#include "core/report/summary_json.h"

namespace kneepoint::test {
namespace {

QByteArray response_to(const QByteArray& path, std::atomic<int>& tries) {
    if (path.startsWith("/list")) {
        return respond_with(
            R"({"items": [{"id": 1, "price": 9.50}, {"id": 2, "price": 20}, {"id": 3, "price": 5}], "big": 12345678901234567890})",
            "Content-Type: application/json\r\nX-Next: page=2; size=10\r\n");
    }
    if (path.startsWith("/page")) {
        return respond_with("<link rel=stylesheet href=a.css><img src=/b.png><img src=b.png><img "
                            "src='http://elsewhere.invalid/c.png'>"
                            "<ul><li><a href=/one>One</a><li><a href=/two>Two</a></ul>" +
                                QByteArray(path.endsWith("broken") ? "<img src=/status/404>" : ""),
                            "Content-Type: text/html\r\n");
    }
    if (path.startsWith("/status/")) {
        return respond_with(R"({"error": "none"})", {}, path.mid(8, 3).toInt());
    }
    if (path.startsWith("/slow")) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
    }
    return path.startsWith("/third") ? respond_with("", {}, ++tries % 3 == 0 ? 200 : 503)
           : path.startsWith("/moved")
               ? respond_with(
                     "", "Location: " + QByteArray::fromPercentEncoding(path.split('=').last()) + "\r\n", 302)
           : path.startsWith("/cookie") ? respond_with("", "Set-Cookie: sid=abc\r\n")
                                        : ok_response;
}

} // namespace

JourneyServer::JourneyServer()
    : server_([this](const QByteArray& request) { return response_to(request.split(' ').at(1), tries_); }) {}

Plan JourneyServer::plan(const QString& steps, int vus, const QString& keys, const QString& folder) const {
    return plan_of("{'profile': {'unit': 'users', 'points': '0:1,3600:1'}, " + keys +
                       (keys.isEmpty() ? "" : ", ") + "'scenarios': [{'loops': " + QString::number(vus) +
                       ", 'requests': [" + steps + "]}]}",
                   url(), folder);
}

QJsonValue JourneyServer::summary(const QString& steps, int vus, const QString& keys,
                                  const QString& folder) const {
    const SharedReport report = run(plan(steps, vus, keys, folder));
    if (!accounts_for_every_vu(report->run)) {
        qFatal("The run does not account for every VU.");
    }
    return summary_json(*report);
}

QByteArray JourneyServer::targets() const {
    QByteArrayList targets;
    for (const QByteArray& request : requests()) {
        targets << request.split(' ').at(1);
    }
    return targets.join(' ');
}

QByteArray JourneyServer::last_body() const {
    const QByteArray request = requests().last();
    return request.mid(request.indexOf("\r\n\r\n") + 4);
}

} // namespace kneepoint::test
