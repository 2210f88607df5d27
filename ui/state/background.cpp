#include "ui/state/background.h"

#include <QCoreApplication>
#include <QPointer>

namespace kneepoint {

QThreadPool& disk_thread() {
    // The application owns it, and so waits for a save that is under way before it ends.
    static QPointer<QThreadPool> pool;
    if (pool.isNull()) {
        pool = new QThreadPool(QCoreApplication::instance());
        pool->setMaxThreadCount(1);
    }
    return *pool;
}

void Job::start(Work work) {
    Q_ASSERT(!busy_);
    busy_ = true;
    stop_ = false;
    thread_ = std::jthread([this, work = std::move(work)] {
        post([this, then = work(stop_)] {
            busy_ = false;
            then();
        });
    });
}

} // namespace kneepoint
