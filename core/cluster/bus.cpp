#include "core/cluster/bus.h"

#include "core/base/files.h"

#include <QFile>
#include <QObject>
#include <QRegularExpression>
#include <QUuid>

#include <condition_variable>
#include <map>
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

/// libnats puts the token into JSON as it is.
QByteArray escaped_for_json(const QString& token) {
    return token.toUtf8().replace('\\', "\\\\").replace('"', "\\\"");
}

/// Connects with no password, token, key or certificate.
natsStatus connect_as_stranger(const QString& url) {
    natsOptions* settings = nullptr;
    natsStatus status = natsOptions_Create(&settings);
    const Owned<natsOptions> owner(settings, natsOptions_Destroy);
    natsOptions_SetName(settings, "kneepoint-access-check");
    natsOptions_SetAllowReconnect(settings, false);
    natsOptions_SetTimeout(settings, 1500);
    // This connection carries nothing, and a stranger would not mind who answers.
    natsOptions_SkipServerVerification(settings, true);
    status = status == NATS_OK ? natsOptions_SetURL(settings, url.toUtf8()) : status;
    natsConnection* connection = nullptr;
    status = status == NATS_OK ? natsConnection_Connect(&connection, settings) : status;
    natsConnection_Destroy(connection);
    return status;
}

natsStatus configure(natsOptions* settings, const NatsOptions& options, const QString& token) {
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
    const bool is_secure = options.uses_tls();
    natsOptions_SetSecure(settings, is_secure);
    // The other servers of a cluster may be on other machines.
    natsOptions_SetIgnoreDiscoveredServers(settings, !is_secure);
    natsStatus status = natsOptions_SetServers(settings, servers.data(), static_cast<int>(servers.size()));
    if (status == NATS_OK && !token.isEmpty()) {
        status = natsOptions_SetToken(settings, escaped_for_json(token));
    }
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

QString explain_no_connection(natsStatus status, const NatsOptions& options) {
    // The library quotes a URL that it cannot read, password and all.
    const QString reason = status == NATS_INVALID_ARG
                               ? QObject::tr("this is not a URL such as nats://localhost:4222")
                               : reason_for(status);
    return QObject::tr(
               "Cannot connect to NATS at %1: %2. Check the address, the credentials and the TLS files.")
        .arg(options.shown_url(), reason);
}

} // namespace

struct Bus::Parts {
    Owned<natsConnection> connection{nullptr, natsConnection_Destroy};
    std::map<QByteArray, Owned<natsSubscription>> subscriptions;
    MailboxShare mailbox = std::make_shared<Mailbox>();
    QByteArray inbox = "_INBOX." + QUuid::createUuid().toByteArray(QUuid::Id128) + '.';
    int inboxes = 0;
    bool has_certificate = false;
    bool uses_tls = false;
};

Bus::Bus() : parts_(std::make_unique<Parts>()) {}

Bus::~Bus() = default;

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
    const auto token = options.token();
    if (!token) {
        return failure_of(token);
    }
    natsOptions* settings = nullptr;
    natsStatus status = natsOptions_Create(&settings);
    const Owned<natsOptions> owner(settings, natsOptions_Destroy);
    natsConnection* connection = nullptr;
    status = status == NATS_OK ? configure(settings, options, *token) : status;
    status = status == NATS_OK ? natsConnection_Connect(&connection, settings) : status;
    for (const auto deadline = Clock::now() + timeout; status == NATS_NO_SERVER && Clock::now() < deadline;) {
        nats_Sleep(200);
        status = natsConnection_Connect(&connection, settings);
    }
    if (status != NATS_OK) {
        return cannot_run(explain_no_connection(status, options));
    }
    auto bus = std::make_unique<Bus>();
    bus->parts_->connection.reset(connection);
    bus->parts_->has_certificate = !options.cert_file.isEmpty();
    bus->parts_->uses_tls = options.uses_tls();
    return bus->check_access(5s, false)
        .and_then([&] { return bus->listen(bus->parts_->inbox + '*'); })
        .map([&] { return std::move(bus); });
}

Result<> Bus::check_access(Nanos timeout, bool for_secrets) const {
    for (const auto deadline = Clock::now() + timeout; Clock::now() < deadline; nats_Sleep(100)) {
        std::array<char, 8192> connected{};
        natsConnection_GetConnectedUrl(parts_->connection.get(), connected.data(), connected.size());
        const QString url = NatsOptions{connected.data()}.shown_url();
        if (url.isEmpty()) {
            continue;
        }
        if (listens_only_on_loopback(url)) {
            return {};
        }
        // Only trying tells: a server may ask for credentials in its greeting, and yet have a user for those
        // who give none.
        const natsStatus status = connect_as_stranger(url);
        // The greeting is read again, since the server may have been away the first time.
        const bool is_remote = NatsOptions{url}.is_remote();
        if (status == NATS_OK && !listens_only_on_loopback(url)) {
            if (!is_remote && !for_secrets) {
                return {};
            }
            return cannot_run(
                QObject::tr("NATS at %1 lets anyone on the network in without credentials. Start it with "
                            "--auth or other credentials, or with -a 127.0.0.1 for this machine alone.")
                    .arg(url));
        }
        // A server that wants a client certificate just ends the connection.
        if (status == NATS_CONNECTION_AUTH_FAILED || (parts_->has_certificate && status != NATS_OK &&
                                                      status != NATS_NO_SERVER && status != NATS_TIMEOUT)) {
            // Whoever overhears the credentials can pose as an agent, and be given the plan.
            if (for_secrets && is_remote && !parts_->uses_tls) {
                return cannot_run(
                    QObject::tr("The plan holds secrets, which cross to NATS at %1 only over TLS. Start it "
                                "with --tlscert and --tlskey, and connect with tls://.")
                        .arg(url));
            }
            return {};
        }
    }
    return cannot_run(
        QObject::tr("NATS did not respond to the check that it asks for credentials. Check that server, "
                    "and its limit on connections."));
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
    auto share = std::make_unique<MailboxShare>(parts_->mailbox);
    natsSubscription* subscription = nullptr;
    if (const natsStatus status =
            natsConnection_Subscribe(&subscription, connection, subject, deliver, share.get());
        status != NATS_OK) {
        return cannot_run(QObject::tr("NATS refused a subscription: %1.").arg(reason_for(status)));
    }
    natsSubscription_SetOnCompleteCB(
        subscription, [](void* own) { delete static_cast<MailboxShare*>(own); }, share.release());
    parts_->subscriptions.emplace(subject, Owned<natsSubscription>(subscription, natsSubscription_Destroy));
    natsConnection_FlushTimeout(connection, 1000);
    return {};
}

void Bus::stop_listening(const QByteArray& subject) {
    parts_->subscriptions.erase(subject);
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

} // namespace kneepoint
