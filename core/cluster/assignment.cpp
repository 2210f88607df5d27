#include "core/cluster/assignment.h"

#include "core/base/format.h"
#include "core/cluster/bundle.h"
#include "core/cluster/outbox.h"
#include "core/engine/local_load.h"
#include "core/plan/secrets.h"

#include <QTemporaryDir>

namespace kneepoint::cluster {

using namespace std::chrono_literals;

Assignment::Assignment(Bus& bus, Offer offer, const AgentOptions& options)
    : bus_(bus), offer_(std::move(offer)), options_(options), thread_([this] {
          if (const Result<> done = carry_out(); !done) {
              const QString field = done.error().field;
              options_.log(QObject::tr("Refused a plan. %1").arg(done.error().message.section('\n', 0, 0)));
              const std::scoped_lock lock(mutex_);
              fault_ = (field.isEmpty() ? field : field + ": ") + done.error().message;
          }
          state_ = Status::State::Idle;
      }) {}

Assignment::~Assignment() {
    quitting_ = true;
    give_up(QObject::tr("this agent is ending"));
}

void Assignment::give_up(const QString& reason) {
    if (!giving_up_.exchange(true) && state_ != Status::State::Idle) {
        options_.log(QObject::tr("Stopping: %1.").arg(reason));
    }
}

void Assignment::obey(const Orders& orders) {
    ordered_at_ = Clock::now();
    if (std::ranges::count(orders.lost, offer_.share.offset) > 0 || (orders.stop && !orders.start)) {
        give_up(QObject::tr("the coordinator no longer uses this agent"));
    }
    const std::scoped_lock lock(mutex_);
    orders_ = orders;
}

void Assignment::check_patience() {
    if (Clock::now() - ordered_at_ > agent_patience) {
        give_up(QObject::tr("no word from the coordinator for %1")
                    .arg(format_duration(to_seconds(agent_patience))));
    }
}

void Assignment::describe(Status& status) const {
    // Read the state first: the fault is set before the state turns idle, so it cannot be missed.
    status.state = state_;
    status.run = offer_.run;
    const std::scoped_lock lock(mutex_);
    status.fault = fault_;
    status.resources = resources_;
}

Orders Assignment::orders() const {
    const std::scoped_lock lock(mutex_);
    return orders_;
}

Result<QByteArray> Assignment::fetch_bundle() {
    if (offer_.version != KNEEPOINT_VERSION) {
        return cannot_run(
            QObject::tr("The agent's version, %1, differs from the coordinator's.").arg(KNEEPOINT_VERSION));
    }
    QByteArray bundle;
    for (const std::uint64_t number : offer_.pieces) {
        auto piece = bus_.fetch(bundle_stream, number);
        if (!piece) {
            return piece;
        }
        if (bundle += *piece; bundle.size() > 2 * largest_bundle || giving_up_) {
            return cannot_run(QObject::tr("The plan is too large, or took too long to arrive."));
        }
    }
    return bundle;
}

Result<> Assignment::carry_out() {
    LocalLoad::Options settings{.share = offer_.share, .allowed_hosts = options_.allowed_hosts};
    for (const QString& name : options_.allowed_variables) {
        if (qEnvironmentVariableIsSet(qPrintable(name))) {
            settings.environment.insert(name, qEnvironmentVariable(qPrintable(name)));
        }
    }
    const QTemporaryDir folder;
    if (!folder.isValid()) {
        return cannot_run(QObject::tr("It has no folder for temporary files: %1.").arg(folder.errorString()));
    }
    const auto plan = fetch_bundle().and_then(
        [&](const QByteArray& bundle) { return unpack(bundle, folder.path(), settings.environment); });
    const auto load = plan.and_then([&](const Plan& whole) -> Result<std::unique_ptr<LocalLoad>> {
        for (const QString& name : environment_names(whole)) {
            if (!settings.environment.contains(name)) {
                return cannot_run(QObject::tr("It needs the environment variable %1. Set that here, or on "
                                              "the agent with --allow-env %1.")
                                      .arg(name));
            }
        }
        return LocalLoad::prepare(whole, settings, giving_up_);
    });
    if (!load) {
        return failure_of(load);
    }
    RunInfo info;
    (*load)->describe(info);
    {
        const std::scoped_lock lock(mutex_);
        resources_ = info.resources;
    }
    state_ = Status::State::Ready;
    while (!orders().start) {
        if (giving_up_) {
            return {};
        }
        std::this_thread::sleep_for(5ms);
    }
    (*load)->start_at(Clock::time_point(*orders().start + offer_.clock_ahead));
    state_ = Status::State::Sending;
    options_.log(QObject::tr("Sending share %1 of %2: %3.")
                     .arg(QString::number(offer_.share.offset + 1), QString::number(offer_.share.stride),
                          describe_load(*plan)));
    send(**load);
    return {};
}

void Assignment::send(LocalLoad& load) {
    // Bytes reserved for a message's subject and headers.
    constexpr qsizetype envelope = 512;
    Outbox outbox(offer_.share.offset, load.sources());
    QByteArrayList unstored;
    std::int64_t stored = 0;
    Clock::time_point stored_at = Clock::now();
    for (bool has_taken_all = false; !has_taken_all || !unstored.isEmpty();) {
        if (giving_up_) {
            outbox.give_up_at(load.stop());
        } else if (const auto stop = orders().stop) {
            load.stop_at(*stop);
        }
        for (const Batch& batch : load.collect(20ms)) {
            outbox.add(batch);
        }
        if (unstored.isEmpty() && (outbox.has_news() || outbox.all_finished())) {
            RunInfo info;
            load.describe(info);
            unstored = outbox.take(bus_.max_payload() - envelope, info.notes);
            has_taken_all = outbox.all_finished();
        }
        // Retry each message until JetStream confirms it. Its id keeps it from being stored twice.
        while (!unstored.isEmpty() && bus_.is_connected() &&
               bus_.store(results_subject(offer_.run), unstored.first(),
                          QString("%1.%2.%3").arg(offer_.run).arg(offer_.share.offset).arg(stored).toUtf8(),
                          400ms)) {
            unstored.removeFirst();
            ++stored;
            stored_at = Clock::now();
        }
        if (outbox.all_finished() && Clock::now() - stored_at > (quitting_ ? 2s : outage_timeout)) {
            options_.log(QObject::tr("The last results could not be stored in NATS."));
            return;
        }
    }
    options_.log(QObject::tr("Done, and waiting for work."));
}

} // namespace kneepoint::cluster
