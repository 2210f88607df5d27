#include "core/cluster/bus.h"

#include "core/base/files.h"

#include <QFile>
#include <QObject>
#include <QRegularExpression>
#include <QUuid>

#include <condition_variable>
#include <mutex>

#include <nats/nats.h>

namespace kneepoint {
namespace {

using namespace std::chrono_literals;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Mailbox {
    std::mutex mutex;
    std::condition_variable filled;
    std::vector<BusMessage> incoming_messages;
};

/// Each subscription shares ownership of the mailbox, since its thread may outlive the bus.
using MailboxShare = std::shared_ptr<Mailbox>;

QByteArray data_of(const natsMsg* message) {
    return {natsMsg_GetData(message), natsMsg_GetDataLength(message)};
}

void deliver(natsConnection* /*connection*/, natsSubscription* /*subscription*/, natsMsg* message,
             void* share) {
    Mailbox& mailbox = **static_cast<MailboxShare*>(share);
    BusMessage incoming{natsMsg_GetSubject(message), natsMsg_GetReply(message), data_of(message),
                        Clock::now()};
    natsMsg_Destroy(message);
    const std::scoped_lock lock(mailbox.mutex);
    mailbox.incoming_messages.push_back(std::move(incoming));
    mailbox.filled.notify_one();
}

/// The last libnats error, without the source file and line in front.
QString reason_for(natsStatus status) {
    const QString last = QString::fromUtf8(nats_GetLastError(nullptr))
                             .remove(QRegularExpression(R"(^\(\w+\.c:\d+\): )"))
                             .trimmed();
    return last.isEmpty() ? natsStatus_GetText(status) : last;
}

Result<> jetstream_result(natsStatus status) {
    if (status == NATS_OK) {
        return {};
    }
    return cannot_run(
        status == NATS_NO_RESPONDERS
            ? QObject::tr("This NATS server has no JetStream. Start it with -js.")
            : QObject::tr(
                  "NATS JetStream failed: %1. Check the server's limits, and this user's permissions.")
                  .arg(reason_for(status)));
}

natsStatus configure(natsOptions* settings, const NatsOptions& options) {
    const QByteArrayList urls = options.url.toUtf8().split(',');
    std::vector<const char*> servers;
    std::ranges::transform(urls, std::back_inserter(servers), &QByteArray::constData);
    natsOptions_SetName(settings, "kneepoint");
    natsOptions_SetSendAsap(settings, true);
    // Detect a dead link within two seconds, since TCP's own retries back off for longer than agents wait.
    natsOptions_SetPingInterval(settings, 500);
    natsOptions_SetMaxPingsOut(settings, 2);
    natsOptions_SetTimeout(settings, 1500);
    natsOptions_SetWriteDeadline(settings, 2000);
    natsOptions_SetMaxReconnect(settings, -1);
    natsOptions_SetReconnectWait(settings, 100);
    natsOptions_SetReconnectJitter(settings, 100, 100);
    // Keep libnats from printing asynchronous errors. Callers notice them through a missing reply.
    natsOptions_SetErrorHandler(
        settings, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
    natsOptions_SetSecure(settings, options.url.startsWith("tls://", Qt::CaseInsensitive) ||
                                        !options.ca_file.isEmpty() || !options.cert_file.isEmpty());
    natsStatus status = natsOptions_SetServers(settings, servers.data(), static_cast<int>(servers.size()));
    if (status == NATS_OK && !options.credentials_file.isEmpty()) {
        status = natsOptions_SetUserCredentialsFromFiles(
            settings, QFile::encodeName(options.credentials_file), nullptr);
    }
    if (status == NATS_OK && !options.ca_file.isEmpty()) {
        status = natsOptions_LoadCATrustedCertificates(settings, QFile::encodeName(options.ca_file));
    }
    if (status == NATS_OK && !options.cert_file.isEmpty()) {
        status = natsOptions_LoadCertificatesChain(
            settings, QFile::encodeName(options.cert_file),
            QFile::encodeName(options.key_file.isEmpty() ? options.cert_file : options.key_file));
    }
    return status;
}

} // namespace

QString NatsOptions::shown_url() const {
    return QString(url).replace(QRegularExpression(R"((^|//)(?:(?!://).)*@)"), "\\1");
}

struct Bus::Parts {
    Owned<natsConnection> connection{nullptr, natsConnection_Destroy};
    Owned<jsCtx> jetstream{nullptr, jsCtx_Destroy};
    std::vector<Owned<natsSubscription>> subscriptions;
    MailboxShare mailbox = std::make_shared<Mailbox>();
    QByteArray inbox = "_INBOX." + QUuid::createUuid().toByteArray(QUuid::Id128) + '.';
    int inboxes = 0;

    template <typename Subscribe>
    natsStatus subscribe(Subscribe call) {
        auto share = std::make_unique<MailboxShare>(mailbox);
        natsSubscription* subscription = nullptr;
        const natsStatus status = call(&subscription, share.get());
        if (status == NATS_OK) {
            subscriptions.emplace_back(subscription, natsSubscription_Destroy);
            natsSubscription_SetOnCompleteCB(
                subscription, [](void* own) { delete static_cast<MailboxShare*>(own); }, share.release());
        }
        return status;
    }
};

Bus::Bus() : parts_(std::make_unique<Parts>()) {}

Bus::~Bus() {
    for (const auto& subscription : parts_->subscriptions) {
        // Unsubscribing deletes a JetStream consumer, which takes a request to the server.
        if (is_connected()) {
            natsSubscription_Unsubscribe(subscription.get());
        }
    }
}

Result<std::unique_ptr<Bus>> Bus::connect(const NatsOptions& options, Nanos timeout) {
    if (options.url.trimmed().isEmpty()) {
        return bad_input(QObject::tr("Give the NATS server's URL, as in nats://localhost:4222."));
    }
    for (const QString& path :
         {options.credentials_file, options.ca_file, options.cert_file, options.key_file}) {
        if (const auto readable = path.isEmpty() ? Result<>() : check_readable(path); !readable) {
            return failure_of(readable);
        }
    }
    natsOptions* settings = nullptr;
    natsStatus status = natsOptions_Create(&settings);
    const Owned<natsOptions> owner(settings, natsOptions_Destroy);
    natsConnection* connection = nullptr;
    jsCtx* jetstream = nullptr;
    status = status == NATS_OK ? configure(settings, options) : status;
    status = status == NATS_OK ? natsConnection_Connect(&connection, settings) : status;
    for (const auto deadline = Clock::now() + timeout; status == NATS_NO_SERVER && Clock::now() < deadline;) {
        nats_Sleep(200);
        status = natsConnection_Connect(&connection, settings);
    }
    status = status == NATS_OK ? natsConnection_JetStream(&jetstream, connection, nullptr) : status;
    auto bus = std::make_unique<Bus>();
    bus->parts_->connection.reset(connection);
    bus->parts_->jetstream.reset(jetstream);
    if (status != NATS_OK) {
        // The library quotes a URL that it cannot read, password and all.
        const QString reason = status == NATS_INVALID_ARG
                                   ? QObject::tr("this is not a URL such as nats://localhost:4222")
                                   : reason_for(status);
        return cannot_run(
            QObject::tr(
                "Cannot connect to NATS at %1: %2. Check the address, the credentials and the TLS files.")
                .arg(options.shown_url(), reason));
    }
    return bus->listen(bus->parts_->inbox + '*').map([&] { return std::move(bus); });
}

bool Bus::is_connected() const {
    return natsConnection_Status(parts_->connection.get()) == NATS_CONN_STATUS_CONNECTED;
}

bool Bus::is_closed() const {
    return natsConnection_IsClosed(parts_->connection.get());
}

qsizetype Bus::max_payload() const {
    return natsConnection_GetMaxPayload(parts_->connection.get());
}

void Bus::send(const QByteArray& subject, const QByteArray& data, const QByteArray& reply_to) {
    const auto size = static_cast<int>(data.size());
    reply_to.isEmpty()
        ? natsConnection_Publish(parts_->connection.get(), subject, data, size)
        : natsConnection_PublishRequest(parts_->connection.get(), subject, reply_to, data, size);
}

Result<> Bus::listen(const QByteArray& subject) {
    natsConnection* connection = parts_->connection.get();
    natsStatus status = parts_->subscribe([&](natsSubscription** made, void* share) {
        return natsConnection_Subscribe(made, connection, subject, deliver, share);
    });
    status = status == NATS_OK ? natsConnection_FlushTimeout(connection, 5000) : status;
    return status == NATS_OK
               ? Result<>()
               : cannot_run(QObject::tr("NATS refused a subscription: %1.").arg(reason_for(status)));
}

QByteArray Bus::new_inbox() {
    return parts_->inbox + QByteArray::number(++parts_->inboxes);
}

std::vector<BusMessage> Bus::receive(Nanos timeout) {
    Mailbox& mailbox = *parts_->mailbox;
    std::unique_lock lock(mailbox.mutex);
    mailbox.filled.wait_for(lock, timeout, [&] { return !mailbox.incoming_messages.empty(); });
    return std::exchange(mailbox.incoming_messages, {});
}

Result<> Bus::ensure(const Stream& stream) {
    const char* subjects = stream.subjects;
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream.name;
    config.Subjects = &subjects;
    config.SubjectsLen = 1;
    config.Storage = stream.in_memory ? js_MemoryStorage : js_FileStorage;
    config.Retention = stream.in_memory ? js_LimitsPolicy : js_WorkQueuePolicy;
    // Messages left behind by a killed coordinator expire.
    config.MaxAge = Nanos(10min).count();
    jsErrCode code = JSStreamGeneralError;
    natsStatus status = js_AddStream(nullptr, parts_->jetstream.get(), &config, nullptr, &code);
    // NATS 2.9 says this of the very stream, if another coordinator added it at the same moment.
    if (code == JSStreamSubjectOverlapErr) {
        status = js_AddStream(nullptr, parts_->jetstream.get(), &config, nullptr, &code);
    }
    return jetstream_result(code == JSStreamNameExistErr ? NATS_OK : status);
}

Result<std::uint64_t> Bus::store(const QByteArray& subject, const QByteArray& data, const QByteArray& id,
                                 Nanos timeout) {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.MsgId = id;
    options.MaxWait = std::llround(to_ms(timeout));
    jsPubAck* receipt = nullptr;
    const natsStatus status = js_Publish(&receipt, parts_->jetstream.get(), subject, data,
                                         static_cast<int>(data.size()), &options, nullptr);
    const Owned<jsPubAck> owner(receipt, jsPubAck_Destroy);
    return jetstream_result(status).map([&] { return receipt->Sequence; });
}

Result<QByteArray> Bus::fetch(const Stream& stream, std::uint64_t number) {
    natsMsg* message = nullptr;
    const natsStatus status =
        js_GetMsg(&message, parts_->jetstream.get(), stream.name, number, nullptr, nullptr);
    const Owned<natsMsg> owner(message, natsMsg_Destroy);
    return jetstream_result(status).map([&] { return data_of(message); });
}

Result<> Bus::follow(const Stream& stream, const QByteArray& subject, const QByteArray& name) {
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = stream.name;
    options.Config.Durable = name;
    options.Config.AckPolicy = js_AckExplicit;
    options.Config.AckWait = Nanos(1s).count();
    options.Config.MaxAckPending = 20'000;
    options.Config.InactiveThreshold = Nanos(10min).count();
    return jetstream_result(parts_->subscribe([&](natsSubscription** made, void* share) {
        return js_Subscribe(made, parts_->jetstream.get(), subject, deliver, share, nullptr, &options,
                            nullptr);
    }));
}

void Bus::purge(const Stream& stream, const QByteArray& subject) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Stream.Purge.Subject = subject;
    js_PurgeStream(parts_->jetstream.get(), stream.name, &options, nullptr);
}

} // namespace kneepoint
