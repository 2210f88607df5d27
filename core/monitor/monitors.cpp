#include "core/monitor/monitors.h"

#include "core/base/format.h"
#include "core/base/printable.h"
#include "core/plan/known_resources.h"
#include "core/plan/masking.h"
#include "core/plan/plan_load.h"
#include "core/plan/secrets.h"
#include "core/platform/system.h"

#include <QDir>

#include <random>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

/// A longer run is read less often, which bounds its memory and its file.
constexpr double max_readings = 1800;
/// A reading that takes longer has waited behind something.
constexpr Nanos late_after = 1s;

QString name_of(const Monitor& monitor, const std::vector<Monitor>& all, const QStringList& secrets) {
    const auto origin = [](const Monitor& each) { return origin_of({.url = each.url}); };
    const QString address =
        std::ranges::count(all, origin(monitor), origin) > 1 ? monitor.url : origin(monitor);
    const QString name = !monitor.name.trimmed().isEmpty() ? monitor.name
                         : monitor.pid                     ? QObject::tr("process %1").arg(*monitor.pid)
                         : monitor.url.isEmpty()           ? QDir(monitor.cgroup).dirName()
                                                           : address.section('?', 0, 0).section("://", -1);
    return printable(shareable(name, secrets).simplified()).left(80);
}

} // namespace

Result<std::unique_ptr<Monitors>> Monitors::start(const std::vector<Monitor>& monitors, const Plan& plan,
                                                  const QProcessEnvironment& environment) {
    std::unique_ptr<Monitors> started(new Monitors);
    if (monitors.empty()) {
        return started;
    }
    std::vector<ResourceRule> rules = known_resources();
    rules.insert(rules.end(), plan.resources.begin(), plan.resources.end());
    const QStringList secrets = secrets_of(plan, environment);
    const MetricLedger empty_ledger(rules, secrets);
    std::vector<std::shared_ptr<Source>> sources;
    QHash<QString, int> uses_of_name;
    for (const Monitor& monitor : monitors) {
        auto probe =
            monitor.url.isEmpty() ? make_process_probe(monitor) : make_page_probe(monitor, plan, environment);
        if (!probe) {
            return failure_of(probe);
        }
        const QString name = name_of(monitor, monitors, secrets);
        const int uses = ++uses_of_name[name];
        const double interval_s = std::max({monitor.every_s.value_or(1), (*probe)->shortest_interval_s(),
                                            std::ceil(duration_s(plan) / max_readings)});
        sources.push_back(std::make_shared<Source>(
            Source{static_cast<int>(sources.size()),
                   uses == 1 ? name : QString("%1 (%2)").arg(name, QString::number(uses)), interval_s,
                   std::move(*probe), empty_ledger}));
    }
    for (const auto& source : sources) {
        started->threads_.push_back(start_thread("monitor", [self = started.get(), source] {
            self->watch(*source);
            // Its sockets belong to this thread.
            source->probe.reset();
        }));
    }
    return started;
}

Monitors::~Monitors() {
    stop_ = true;
    finish();
}

void Monitors::watch_idle(const StopFlag& stop) {
    std::unique_lock lock(mutex_);
    while (idle_read_ < threads_.size() && !stop && Clock::now() < origin_ + 1400ms) {
        changed_.wait_for(lock, 20ms);
    }
}

void Monitors::set_load_start(Clock::time_point start) {
    const std::scoped_lock lock(mutex_);
    load_start_ = start;
    changed_.notify_all();
}

std::vector<Reading> Monitors::take() {
    const std::scoped_lock lock(mutex_);
    const double lead_s = to_seconds(*load_start_ - origin_);
    for (Reading& reading : readings_) {
        reading.from_s -= lead_s;
        reading.to_s -= lead_s;
        for (Reading::Entry& entry : reading.entries) {
            entry.time_s -= lead_s;
        }
    }
    return std::exchange(readings_, {});
}

void Monitors::finish() {
    {
        std::unique_lock lock(mutex_);
        is_ending_ = true;
        changed_.notify_all();
        changed_.wait_for(lock, late_after, [&] { return ended_ == threads_.size(); });
    }
    stop_ = true;
    threads_.clear();
    ended_ = 0;
}

bool Monitors::sleep_until(Clock::time_point time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_until(lock, time, [&] { return is_ending_; });
}

void Monitors::watch(Source& source) {
    read(source);
    if (sleep_until(origin_ + 1s) && Clock::now() < origin_ + 1200ms) {
        read(source);
    }
    std::unique_lock lock(mutex_);
    ++idle_read_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return load_start_ || is_ending_; });
    const Clock::time_point start = load_start_.value_or(origin_);
    lock.unlock();

    // Readings at a fixed beat could always meet evenly spaced VUs at the same point of their requests.
    std::minstd_rand random(std::random_device{}());
    std::uniform_real_distribution moment(0.25, 0.75);
    Nanos rest{};
    for (bool is_going = true; is_going && !stop_;) {
        const double turn =
            std::max(0.0, std::floor(to_seconds(Clock::now() + rest - start) / source.interval_s + 0.75));
        is_going = sleep_until(start + from_seconds((turn + moment(random)) * source.interval_s));
        const Nanos cpu_before = thread_cpu_time();
        if (stop_ || read(source) == Reading::Trouble::Refused) {
            break;
        }
        // A large source is read less often, so that it never takes over a fiftieth of a core from the load.
        rest = 50 * (thread_cpu_time() - cpu_before) - from_seconds(source.interval_s / 2);
        rest = std::max(rest, Nanos::zero());
    }
    lock.lock();
    ++ended_;
    changed_.notify_all();
}

Reading::Trouble Monitors::read(Source& source) {
    const Clock::time_point began = Clock::now();
    const auto moment = source.probe->look(source.ledger, origin_, stop_);
    const Nanos taken = moment.value_or(Clock::now()) - began;
    if (!moment && stop_ && taken < late_after + 100ms) {
        return Reading::Trouble::None;
    }
    Reading reading = moment ? source.ledger.take(to_seconds(*moment - origin_))
                             : Reading{.trouble = Reading::Trouble::Failed, .reason = moment.error().message};
    if (reading.trouble == Reading::Trouble::None && taken > late_after) {
        reading.trouble = Reading::Trouble::Late;
        reading.reason =
            QObject::tr(
                "it took %1 to respond. If it waits behind the load, give its metrics a port of their own")
                .arg(format_latency(to_ms(taken)));
    }
    reading.source = source.index;
    reading.source_name = source.name;
    // A gap starts just before the figures that end it.
    reading.from_s = to_seconds(began - origin_) - 0.001;
    reading.to_s = to_seconds(began + taken - origin_);
    const std::scoped_lock lock(mutex_);
    return readings_.emplace_back(std::move(reading)).trouble;
}

} // namespace kneepoint
