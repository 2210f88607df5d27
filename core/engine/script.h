#pragma once

#include "core/plan/plan.h"

#include <QHostAddress>
#include <QProcessEnvironment>
#include <QSslConfiguration>

#include <atomic>

namespace kneepoint {

/// Set from any thread, or from a signal handler, to ask for an early end.
using StopFlag = std::atomic<bool>;

struct Endpoint {
    QString host;
    quint16 port = 0;
    QHostAddress address;
    std::optional<QSslConfiguration> tls;
};

/// A body that is padded to a size. Its text stays whole, so it is never smaller than that.
struct GrowingBody {
    QByteArray before;
    QByteArray after;
    /// Written as often as needed. Shared by all requests, so a large body takes no memory of its own.
    QByteArray filler;
};

struct Step {
    /// An index into `Script::endpoints`.
    std::size_t endpoint = 0;
    /// All of it, or only the start of its head where the body grows.
    QByteArray request;
    std::optional<GrowingBody> growing_body;
    bool is_head = false;
    /// Whether it may be sent once more if a reused connection closes under it.
    bool is_idempotent = false;
    bool closes_connection = false;
};

/// A plan made ready to send: names resolved, secrets filled in and requests built once. Workers only read
/// it.
struct Script {
    std::vector<Endpoint> endpoints;
    std::vector<Step> steps;
    Nanos timeout{};
    std::optional<Profile> body_bytes;
};

/// Blocks while names are resolved. It sends no request.
Result<Script> prepare_script(const Plan& plan, const QProcessEnvironment& environment, const StopFlag& stop);

/// The hosts of the plan that are not this machine, judged without a lookup.
QStringList remote_hosts(const Plan& plan);

} // namespace kneepoint
