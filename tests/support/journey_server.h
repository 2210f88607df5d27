#pragma once

#include "tests/support/checks.h"
#include "tests/support/scripted_server.h"

#include <QJsonArray>
#include <QJsonObject>

namespace kneepoint::test {

/// A small service for tests of journeys. It answers by the start of the path:
/// `/list` with three items in JSON, `/page` with HTML, `/status/N` with that status and a JSON body, `/slow`
/// after 300 ms, `/third` with 503 until its third request, `/moved` with a `Location`, `/cookie` with a
/// cookie, and any other with 200.
class JourneyServer {
public:
    JourneyServer();

    /// The plan of these `requests`, for so many VUs of one user. `keys` are more keys of the plan.
    Plan plan(const QString& steps, int vus = 1, const QString& keys = {}, const QString& folder = {}) const;
    /// Runs that plan, and gives its summary.
    QJsonValue summary(const QString& steps, int vus = 1, const QString& keys = {},
                       const QString& folder = {}) const;

    QString url() const { return server_.url(); }
    QByteArrayList requests(const QByteArray& start = {}) const { return server_.requests(start); }
    /// The targets of all requests so far, with spaces between them.
    QByteArray targets() const;
    QByteArray last_body() const;

private:
    std::atomic<int> tries_ = 0;
    RecordingServer server_;
};

} // namespace kneepoint::test
