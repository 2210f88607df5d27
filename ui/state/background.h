#pragma once

#include "core/engine/compiled_plan.h"

#include <QFutureWatcher>
#include <QtConcurrentRun>

#include <thread>

namespace kneepoint {

/// One thread, so that work on files happens in the order in which it was asked for.
QThreadPool& disk_thread();

/// Does `work` in the pool, and hands its result to `then` on `owner`'s thread, if `owner` still lives.
template <typename Work, typename Then>
void in_background(QObject* owner, Work work, Then then, QThreadPool& pool = *QThreadPool::globalInstance()) {
    auto* watcher = new QFutureWatcher<decltype(work())>(owner);
    QObject::connect(watcher, &QFutureWatcherBase::finished, owner, [watcher, then = std::move(then)] {
        watcher->deleteLater();
        then(watcher->result());
    });
    watcher->setFuture(QtConcurrent::run(&pool, std::move(work)));
}

template <typename Work, typename Then>
void on_disk_thread(QObject* owner, Work work, Then then) {
    in_background(owner, std::move(work), std::move(then), disk_thread());
}

/// Long work on a thread of its own, which can be asked to stop. Destroying it stops the work and waits.
class Job : public QObject {
public:
    /// The work returns a callback, which runs on this object's thread once the job is idle again.
    using Work = std::function<std::function<void()>(const StopFlag&)>;

    ~Job() override { stop(); }

    void start(Work work);
    void stop() { stop_ = true; }
    void wait() { thread_ = {}; }
    bool is_busy() const { return busy_; }
    bool is_stopping() const { return busy_ && stop_; }

    /// For the work to call: `call` runs on this object's thread.
    void post(std::function<void()> call) {
        QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
    }

private:
    StopFlag stop_ = false;
    bool busy_ = false;
    std::jthread thread_;
};

} // namespace kneepoint
