#include "core/net/host_addresses.h"

#include "core/net/wait.h"
#include "core/platform/system.h"

#include <QHostInfo>
#include <QNetworkProxy>
#include <QTcpSocket>

#include <deque>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

QList<QHostAddress> those_that_accept(const QList<QHostAddress>& addresses, quint16 port,
                                      const StopFlag& stop) {
    std::deque<QTcpSocket> sockets;
    for (const QHostAddress& address : addresses) {
        sockets.emplace_back().setProxy(QNetworkProxy::NoProxy);
        sockets.back().connectToHost(address, port);
    }
    wait_until(
        [&] {
            return std::ranges::count(sockets, QAbstractSocket::ConnectingState, &QTcpSocket::state) == 0;
        },
        2s, stop);
    QList<QHostAddress> accepting;
    for (qsizetype i = 0; i < addresses.size(); ++i) {
        if (sockets[i].state() == QAbstractSocket::ConnectedState) {
            accepting << addresses[i];
        }
    }
    return accepting;
}

} // namespace

Result<std::shared_ptr<HostAddresses>> HostAddresses::look_up(const QString& host, quint16 port,
                                                              const QString& shown, const StopFlag& stop) {
    const QEventLoop gives_this_thread_events;
    std::optional<QHostInfo> info;
    QObject receiver;
    const int lookup = QHostInfo::lookupHost(host, &receiver, [&](const QHostInfo& found) { info = found; });
    if (!wait_until([&] { return info.has_value(); }, 30s, stop)) {
        QHostInfo::abortHostLookup(lookup);
    }
    if (!info || info->addresses().isEmpty()) {
        return cannot_run(
            QObject::tr("The host \"%1\" cannot be found. Check its spelling, and this machine's DNS.")
                .arg(shown));
    }
    auto addresses = std::make_shared<HostAddresses>(QList<QHostAddress>());
    addresses->shown_ = shown;
    addresses->take(info->addresses(), port, stop);
    addresses->thread_ = start_thread("lookup", [&self = *addresses, host, port] {
        while (!self.stop_) {
            wait_until([] { return false; }, 50ms, self.stop_);
            wait_until([&] { return self.is_doubted_.load(); }, 950ms, self.stop_);
            self.is_doubted_ = false;
            // Unlike `lookupHost`, this bypasses Qt's cache. After a failed lookup, the addresses stay.
            if (const auto found = self.stop_ ? QList<QHostAddress>() : QHostInfo::fromName(host).addresses();
                !found.isEmpty()) {
                self.take(found, port, self.stop_);
            }
        }
    });
    return addresses;
}

void HostAddresses::take(const QList<QHostAddress>& found, quint16 port, const StopFlag& stop) {
    accepting_.removeIf([&](const QHostAddress& address) { return !found.contains(address); });
    QList<QHostAddress> untried = found;
    untried.removeIf([&](const QHostAddress& address) { return accepting_.contains(address); });
    accepting_ << (found.size() == 1 ? untried : those_that_accept(untried, port, stop));
    if (stop && !current_.isEmpty()) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    const QSet<QHostAddress> unordered(found.begin(), found.end());
    has_moved_ = has_moved_ || (!found_.isEmpty() && found_ != unordered);
    found_ = unordered;
    for (const QHostAddress& address : untried) {
        // It is usual for a server, or for this machine, to lack IPv6 altogether.
        const bool family_works =
            std::ranges::count(accepting_, address.protocol(), &QHostAddress::protocol) > 0;
        if (family_works && !accepting_.contains(address) && !left_out_.contains(address.toString())) {
            left_out_ << address.toString();
        }
    }
    if (const auto usable = accepting_.isEmpty() ? found.first(1) : accepting_; usable != current_) {
        current_ = usable;
        ++version_;
    }
}

QList<QHostAddress> HostAddresses::current() const {
    const std::scoped_lock lock(mutex_);
    return current_;
}

QStringList HostAddresses::notes() const {
    constexpr qsizetype most_named = 8;
    const std::scoped_lock lock(mutex_);
    QStringList notes;
    if (!left_out_.isEmpty()) {
        notes << QObject::tr("Of the addresses of %1, these accepted no connection, and got no load while "
                             "that lasted: %2.")
                     .arg(shown_, left_out_.mid(0, most_named).join(", "));
    }
    if (has_moved_) {
        notes << QObject::tr("The addresses of %1 changed during the run, and the load followed them.")
                     .arg(shown_);
    }
    return notes;
}

} // namespace kneepoint
