#include "core/base/time.h"
#include "core/platform/event_dispatcher.h"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>
#include <QSocketNotifier>
#include <QThread>

#include <array>
#include <atomic>
#include <map>
#include <set>
#include <span>

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace kneepoint {
namespace {

class EpollDispatcher final : public QAbstractEventDispatcher {
public:
    EpollDispatcher() : epoll_(epoll_create1(EPOLL_CLOEXEC)), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
        control(EPOLL_CTL_ADD, wake_, EPOLLIN);
    }

    ~EpollDispatcher() override {
        close(wake_);
        close(epoll_);
    }

    bool processEvents(QEventLoop::ProcessEventsFlags flags) override {
        interrupted_ = false;
        if (woken_.exchange(false)) {
            QCoreApplication::sendPostedEvents();
        }
        apply_changes();
        const bool may_wait = flags.testFlag(QEventLoop::WaitForMoreEvents) && !interrupted_ && !woken_;
        std::array<epoll_event, 256> events;
        const int count =
            std::max(0, epoll_wait(epoll_, events.data(), events.size(), may_wait ? wait_ms() : 0));
        for (const epoll_event& event : std::span(events).first(count)) {
            deliver(event);
        }
        return fire_timers() || count > 0;
    }

    void registerSocketNotifier(QSocketNotifier* notifier) override { watch(*notifier, notifier); }
    void unregisterSocketNotifier(QSocketNotifier* notifier) override { watch(*notifier, nullptr); }

    void registerTimer(int id, qint64 interval_ms, Qt::TimerType type, QObject* object) override {
        const Timer timer{object, std::chrono::milliseconds(interval_ms), type,
                          Clock::now() + std::chrono::milliseconds(interval_ms)};
        timers_.emplace(id, timer);
        due_order_.emplace(timer.due, id);
    }

    bool unregisterTimer(int id) override {
        const auto timer = timers_.extract(id);
        return timer && due_order_.erase({timer.mapped().due, id}) > 0;
    }

    bool unregisterTimers(QObject* object) override {
        const QList<TimerInfo> timers = registeredTimers(object);
        for (const TimerInfo& timer : timers) {
            unregisterTimer(timer.timerId);
        }
        return !timers.isEmpty();
    }

    QList<TimerInfo> registeredTimers(QObject* object) const override {
        QList<TimerInfo> found;
        for (const auto& [id, timer] : timers_) {
            if (timer.object == object) {
                found.emplace_back(id, static_cast<int>(timer.interval.count()), timer.type);
            }
        }
        return found;
    }

    int remainingTime(int id) override {
        const auto found = timers_.find(id);
        return found == timers_.end() ? -1 : ms_until(found->second.due);
    }

    void wakeUp() override {
        woken_ = true;
        // The dispatcher's own thread is awake already.
        if (std::this_thread::get_id() != home_) {
            eventfd_write(wake_, 1);
        }
    }

    void interrupt() override {
        interrupted_ = true;
        wakeUp();
    }

private:
    /// By QSocketNotifier::Type: read, write, exception.
    static constexpr std::array<std::uint32_t, 3> interest{EPOLLIN, EPOLLOUT, EPOLLPRI};

    struct Watch {
        std::array<QSocketNotifier*, 3> notifiers{};
        /// The event mask that epoll currently has.
        std::uint32_t applied = 0;
        bool changed = false;

        std::uint32_t wanted() const {
            std::uint32_t mask = 0;
            for (std::size_t type = 0; type < notifiers.size(); ++type) {
                mask |= notifiers[type] != nullptr ? interest[type] : 0;
            }
            return mask;
        }
    };

    struct Timer {
        QObject* object;
        std::chrono::milliseconds interval;
        Qt::TimerType type;
        Clock::time_point due;
    };

    static int ms_until(Clock::time_point due) {
        return static_cast<int>(std::max<std::int64_t>(
            0, std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()).count()));
    }

    int wait_ms() const { return due_order_.empty() ? -1 : ms_until(due_order_.begin()->first); }

    void control(int operation, int descriptor, std::uint32_t mask) const {
        epoll_event event{mask, {}};
        event.data.fd = descriptor;
        epoll_ctl(epoll_, operation, descriptor, &event);
    }

    // A socket turns its write notifier on and off for every request, so changes wait until the next poll,
    // by when they have cancelled out. Removal cannot wait: the descriptor is about to be closed and reused.
    void watch(const QSocketNotifier& notifier, QSocketNotifier* value) {
        const auto descriptor = static_cast<int>(notifier.socket());
        watches_.resize(std::max<std::size_t>(watches_.size(), descriptor + 1));
        Watch& entry = watches_[descriptor];
        entry.notifiers[notifier.type()] = value;
        if (entry.wanted() == 0 && entry.applied != 0) {
            control(EPOLL_CTL_DEL, descriptor, 0);
            entry.applied = 0;
        } else if (!std::exchange(entry.changed, true)) {
            changed_.push_back(descriptor);
        }
    }

    void apply_changes() {
        for (const int descriptor : changed_) {
            Watch& entry = watches_[descriptor];
            entry.changed = false;
            if (const std::uint32_t wanted = entry.wanted(); wanted != entry.applied) {
                control(entry.applied == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, descriptor, wanted);
                entry.applied = wanted;
            }
        }
        changed_.clear();
    }

    void deliver(const epoll_event& event) {
        if (event.data.fd == wake_) {
            eventfd_t ignored = 0;
            eventfd_read(wake_, &ignored);
            return;
        }
        for (std::size_t type = 0; type < interest.size(); ++type) {
            // Look the watch up each time, since a handler may close the socket. `applied` is zero for a new
            // socket on the same descriptor, which this event is not about.
            const Watch& entry = watches_[event.data.fd];
            if ((event.events & (interest[type] | EPOLLERR | EPOLLHUP)) != 0 &&
                (entry.applied & interest[type]) != 0 && entry.notifiers[type] != nullptr) {
                QEvent activation(QEvent::SockAct);
                QCoreApplication::sendEvent(entry.notifiers[type], &activation);
            }
        }
    }

    bool fire_timers() {
        if (due_order_.empty()) {
            return false;
        }
        const Clock::time_point now = Clock::now();
        bool fired = false;
        while (!due_order_.empty() && due_order_.begin()->first < now) {
            const int id = due_order_.extract(due_order_.begin()).value().second;
            Timer& timer = timers_.at(id);
            timer.due = now + timer.interval;
            due_order_.emplace(timer.due, id);
            QTimerEvent event(id);
            QCoreApplication::sendEvent(timer.object, &event);
            fired = true;
        }
        return fired;
    }

    int epoll_;
    int wake_;
    std::atomic<bool> interrupted_ = false;
    /// Events have been posted.
    std::atomic<bool> woken_ = true;
    std::thread::id home_ = std::this_thread::get_id();
    /// By descriptor.
    std::vector<Watch> watches_;
    std::vector<int> changed_;
    std::map<int, Timer> timers_;
    std::set<std::pair<Clock::time_point, int>> due_order_;
};

} // namespace

// A standard thread that Qt adopts, because ThreadSanitizer cannot see QThread's start and wait.
std::jthread start_socket_thread(const char* name, std::function<void()> body) {
    return std::jthread([name, body = std::move(body)] {
        pthread_setname_np(pthread_self(), name);
        // The thread deletes its dispatcher as it ends.
        QThread::currentThread()->setEventDispatcher(new EpollDispatcher);
        body();
    });
}

} // namespace kneepoint
