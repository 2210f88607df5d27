#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"

#include <QHostAddress>
#include <QSet>
#include <QStringList>

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace kneepoint {

/// The addresses to which one host's requests go. All threads share it.
class HostAddresses {
public:
    /// Addresses that never change.
    explicit HostAddresses(QList<QHostAddress> given) : current_(std::move(given)) {}
    ~HostAddresses() { stop_ = true; }
    Q_DISABLE_COPY_MOVE(HostAddresses)

    /// Blocks while the name is resolved, and from then on resolves it again every second. Of several
    /// addresses, only those that accept a connection are used, as a browser would. Messages call the host
    /// `shown`.
    static Result<std::shared_ptr<HostAddresses>> look_up(const QString& host, quint16 port,
                                                          const QString& shown, const StopFlag& stop);

    /// Changes whenever `current` does, and takes no lock.
    int version() const { return version_; }
    QList<QHostAddress> current() const;
    /// Says that an address has refused a connection, which may be because the name has moved.
    void look_up_soon() { is_doubted_ = true; }
    /// Sentences on the addresses that were left out, and on a name that moved.
    QStringList notes() const;

private:
    void take(const QList<QHostAddress>& found, quint16 port, const StopFlag& stop);

    QString shown_;
    mutable std::mutex mutex_;
    QList<QHostAddress> current_;
    /// The last lookup's result, and those of its addresses that have accepted a connection.
    QSet<QHostAddress> found_;
    QList<QHostAddress> accepting_;
    QStringList left_out_;
    bool has_moved_ = false;
    std::atomic<int> version_ = 0;
    std::atomic<bool> is_doubted_ = false;
    StopFlag stop_ = false;
    std::jthread thread_;
};

} // namespace kneepoint
