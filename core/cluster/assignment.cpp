#include "core/cluster/assignment.h"

#include "core/base/format.h"
#include "core/cluster/bundle.h"
#include "core/cluster/outbox.h"
#include "core/engine/local_load.h"
#include "core/plan/secrets.h"

#include <QTemporaryDir>

namespace kneepoint::cluster {

using namespace std::chrono_literals;

Assignment::Assignment(Bus& bus, QString run, Seal seal, Offer offer, const AgentOptions& options)
    : bus_(bus), run_(std::move(run)), seal_(std::move(seal)), offer_(std::move(offer)), options_(options),
      results_(parcel_size_for(bus.max_payload()),
               [this, subject = results_subject(run_)](const Parcel& parcel) {
                   bus_.send(subject, seal_.close(subject, encode(parcel)));
               }),
      thread_([this] {
          if (const Result<> done = carry_out(); !done) {
              const QString field = done.error().field;
              const QString message = masked(done.error().message, secrets_);
              options_.log(QObject::tr("Refused a plan. %1").arg(message.section('\n', 0, 0)));
              const std::scoped_lock lock(mutex_);
              fault_ = (field.isEmpty() ? field : field + ": ") + message;
          }
          state_ = Status::State::Idle;
      }) {}

Assignment::~Assignment() {
    giving_up_ = true;
}

void Assignment::give_up(const QString& reason) {
    if (!is_idle() && !giving_up_) {
        const QString sentence = QObject::tr("Stopping: %1.").arg(reason);
        options_.log(sentence);
        const std::scoped_lock lock(mutex_);
        fault_ = fault_.isEmpty() ? sentence : fault_;
        giving_up_ = true;
    }
}

void Assignment::take_orders(const BusMessage& message) {
    const auto opened = seal_.open(message.subject, message.data);
    const auto orders = opened ? decode_orders(*opened) : std::nullopt;
    if (!orders) {
        return;
    }
    ordered_at_ = Clock::now();
    if (orders->is_lost || (orders->stop && !orders->start)) {
        give_up(QObject::tr("the coordinator no longer uses this agent"));
    }
    results_.confirm(orders->is_lost ? INT64_MAX : orders->confirmed);
    const std::scoped_lock lock(mutex_);
    orders_ = *orders;
}

void Assignment::take_parcel(const BusMessage& message) {
    const auto opened = Seal(offer_.bundle_key, run_).open(message.subject, message.data);
    if (const auto parcel = opened && !is_idle() ? decode_parcel(*opened) : std::nullopt) {
        const std::scoped_lock lock(mutex_);
        if (auto whole = bundle_parcels_.take(*parcel)) {
            bundle_ = std::move(whole);
        }
    }
}

void Assignment::check_patience() {
    if (Clock::now() - ordered_at_ > agent_patience) {
        give_up(QObject::tr("no word from the coordinator for %1")
                    .arg(format_duration(to_seconds(agent_patience))));
    }
}

bool Assignment::is_over() const {
    return is_idle() && (results_.unconfirmed() == 0 || Clock::now() - ordered_at_ > 2 * outage_timeout);
}

void Assignment::describe(Status& status) const {
    // Read the state first: the fault is set before the state turns idle, so it cannot be missed.
    status.state = state_;
    status.run = run_;
    const std::scoped_lock lock(mutex_);
    status.parcels = bundle_parcels_.count();
    status.sealed_fault = seal_fault(seal_, fault_);
    status.resources = resources_;
}

Orders Assignment::orders() const {
    const std::scoped_lock lock(mutex_);
    return orders_;
}

Result<Plan> Assignment::receive_plan(const QString& folder, QProcessEnvironment& environment) {
    for (; !giving_up_; std::this_thread::sleep_for(5ms)) {
        if (std::unique_lock lock(mutex_); bundle_) {
            const QByteArray bundle = *std::exchange(bundle_, {});
            lock.unlock();
            return unpack(bundle, folder, environment);
        }
    }
    return cannot_run(QObject::tr("The plan did not arrive."));
}

Result<> Assignment::carry_out() {
    // NATS may have been restarted with other settings since the agent connected.
    if (auto guarded = bus_.check_access(agent_patience, offer_.has_secrets); !guarded) {
        return guarded;
    }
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
    const auto plan = receive_plan(folder.path(), settings.environment);
    const auto load = plan.and_then([&](const Plan& whole) -> Result<std::unique_ptr<LocalLoad>> {
        secrets_ = secrets_of(whole, settings.environment);
        for (const QString& name : environment_names(whole)) {
            if (!settings.environment.contains(name)) {
                return cannot_run(QObject::tr("It needs the environment variable %1. Set that here, or on "
                                              "the agent with --allow-env %1.")
                                      .arg(name));
            }
            // A URL changes the case of its host.
            secrets_ << settings.environment.value(name).trimmed().toLower();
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
    options_.log(QObject::tr("Done, and waiting for work."));
    return {};
}

void Assignment::send(LocalLoad& load) {
    // Beyond this many parcels the outbox merges, so that no queue builds up while NATS is down.
    constexpr std::size_t longest_queue = 8;
    Outbox outbox(offer_.share.offset, load.sources());
    while (!outbox.all_finished()) {
        if (giving_up_) {
            outbox.give_up_at(load.stop());
        } else if (const auto stop = orders().stop) {
            load.stop_at(*stop);
        }
        for (const Batch& batch : load.collect(20ms)) {
            outbox.add(batch);
        }
        if (outbox.all_finished() || (outbox.has_news() && results_.unconfirmed() < longest_queue)) {
            RunInfo info;
            load.describe(info);
            Delivery delivery = outbox.take(info.notes);
            if (delivery.notes) {
                for (QString& note : *delivery.notes) {
                    note = masked(note, secrets_);
                }
            }
            for (Example& example : delivery.batch.examples) {
                example.reason = masked(example.reason, secrets_);
            }
            results_.add(encode(delivery));
        }
    }
}

} // namespace kneepoint::cluster
