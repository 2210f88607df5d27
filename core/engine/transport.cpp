#include "core/engine/transport.h"

#include "core/engine/endpoint.h"
#include "core/platform/system.h"

#include <QNetworkProxy>
#include <QSslSocket>
#include <QTimer>

namespace kneepoint {

Transport::Transport(Route& route, Owner& owner, Connection::Listener& listener)
    : route_(route), owner_(owner), listener_(listener) {}

Transport::~Transport() {
    if (socket_) {
        socket_->disconnect();
        socket_->abort();
    }
}

void Transport::open() {
    const Endpoint& endpoint = *route_.endpoint;
    state_ = State::Connecting;
    secure_ = endpoint.tls ? new QSslSocket : nullptr;
    socket_.reset(secure_ != nullptr ? secure_ : new QTcpSocket);
    // Qt would otherwise obey http_proxy.
    socket_->setProxy(QNetworkProxy::NoProxy);
    QObject::connect(socket_.get(), &QTcpSocket::connected, [this] { on_connected(); });
    QObject::connect(socket_.get(), &QTcpSocket::readyRead, [this] { read(); });
    QObject::connect(socket_.get(), &QTcpSocket::errorOccurred,
                     [this](QAbstractSocket::SocketError error) { on_error(error); });
    const auto drained = [this] {
        if (is_open()) {
            owner_.drained();
        }
    };
    if (secure_ == nullptr) {
        QObject::connect(socket_.get(), &QTcpSocket::bytesWritten, drained);
        began_at_ = Clock::now();
        // Unbuffered, a request is one system call and its answer another, with no copy and no allocation.
        socket_->connectToHost(route_.address, endpoint.port, QIODevice::ReadWrite | QIODevice::Unbuffered);
        return;
    }
    QObject::connect(secure_, &QSslSocket::encrypted, [this] { on_open(); });
    QObject::connect(secure_, &QSslSocket::encryptedBytesWritten, secure_, drained);
    QSslConfiguration configuration = *endpoint.tls;
    if (endpoint.resumes_sessions) {
        configuration.setSessionTicket(route_.tls_session);
        // TLS 1.2 has its session after the handshake, and TLS 1.3 sends it later.
        for (const auto signal : {&QSslSocket::encrypted, &QSslSocket::newSessionTicketReceived}) {
            QObject::connect(secure_, signal, [this] {
                if (const QByteArray session = secure_->sslConfiguration().sessionTicket();
                    !session.isEmpty()) {
                    route_.tls_session = session;
                }
            });
        }
    }
    secure_->setSslConfiguration(configuration);
    secure_->setPeerVerifyName(endpoint.host);
    began_at_ = Clock::now();
    // The handshake is started by hand, so that its cost is not taken for the network's round trip.
    secure_->connectToHost(route_.address.toString(), endpoint.port);
}

void Transport::on_connected() {
    if (state_ != State::Connecting) {
        return;
    }
    state_ = State::Handshaking;
    connected_at_ = Clock::now();
    listener_.connected(connected_at_ - began_at_);
    // Qt ignores this option on a socket that is not yet connected.
    socket_->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    secure_ != nullptr ? secure_->startClientEncryption() : on_open();
}

void Transport::on_open() {
    if (state_ != State::Handshaking) {
        return;
    }
    state_ = State::Open;
    opened_at_ = secure_ != nullptr ? Clock::now() : connected_at_;
    if (secure_ != nullptr) {
        listener_.secured(opened_at_ - connected_at_);
    }
    owner_.opened();
}

void Transport::read() {
    static thread_local std::array<char, 64 << 10> buffer;
    burst_bytes_ = 0;
    while (is_open()) {
        const qint64 size = socket_->read(buffer.data(), buffer.size());
        if (size > 0) {
            owner_.received({buffer.data(), static_cast<std::size_t>(size)});
        } else if (size < 0 && secure_ == nullptr) {
            // An unbuffered socket signals no error.
            on_error(socket_->error());
        }
        // What a plain socket still holds makes it ready again, after the others have had their turn.
        if (size <= 0 || secure_ == nullptr || socket_->bytesAvailable() == 0) {
            return;
        }
    }
}

void Transport::write(std::string_view bytes) {
    if (!is_open()) {
        return;
    }
    burst_bytes_ += std::ssize(bytes);
    if (socket_->write(bytes.data(), std::ssize(bytes)) < 0) {
        on_error(QAbstractSocket::NetworkError);
    } else if (secure_ != nullptr) {
        secure_->flush();
    }
}

qint64 Transport::unsent_bytes() const {
    return socket_->bytesToWrite() + (secure_ != nullptr ? secure_->encryptedBytesToWrite() : 0);
}

bool Transport::is_congested() {
    constexpr qint64 most_unsent_bytes = 64 << 10;
    constexpr qint64 longest_burst_bytes = 512 << 10;
    // A peer that reads as fast as we write must not keep the other connections waiting.
    if (burst_bytes_ > longest_burst_bytes && !std::exchange(resting_, true)) {
        QTimer::singleShot(0, socket_.get(), [this] {
            burst_bytes_ = 0;
            resting_ = false;
            if (is_open()) {
                owner_.drained();
            }
        });
    }
    return !is_open() || resting_ || unsent_bytes() > most_unsent_bytes;
}

void Transport::on_error(QAbstractSocket::SocketError error) {
    const bool out_of_ports = error == QAbstractSocket::UnknownSocketError && just_ran_out_of_ports();
    if (is_open() && secure_ != nullptr && secure_->bytesAvailable() > 0) {
        read();
    }
    Ending ending{.detail = socket_->errorString()};
    switch (state_) {
    case State::Connecting:
        if (out_of_ports || error == QAbstractSocket::AddressInUseError) {
            ending.drop = Drop::Ports;
        } else if (error == QAbstractSocket::SocketResourceError) {
            ending.drop = Drop::Descriptors;
        } else {
            ending.failure = error == QAbstractSocket::SocketTimeoutError ? Cause::Timeout : Cause::Refused;
        }
        break;
    case State::Handshaking:
        ending.failure = error == QAbstractSocket::RemoteHostClosedError ? Cause::Reset : Cause::Tls;
        break;
    case State::Open:
        ending.failure = error == QAbstractSocket::SslInternalError ? Cause::Tls : Cause::Reset;
        break;
    case State::New:
    case State::Closed:
        return;
    }
    owner_.lost(ending, is_open() && error == QAbstractSocket::RemoteHostClosedError);
}

bool Transport::close() {
    if (std::exchange(state_, State::Closed) == State::Closed) {
        return false;
    }
    // Qt may have closed the descriptor already, and another socket may have its number.
    if (socket_ && socket_->isValid()) {
        reset_on_close(socket_->socketDescriptor());
    }
    return true;
}

QByteArray Transport::protocol() const {
    return secure_ != nullptr ? secure_->sslConfiguration().nextNegotiatedProtocol() : QByteArray();
}

void Transport::charge(Exchange& exchange, Clock::time_point since) const {
    since = std::max(since, began_at_);
    exchange.securing = std::max(Nanos::zero(), opened_at_ - std::max(since, connected_at_));
    exchange.connecting = exchange.written_at - since - exchange.securing;
}

} // namespace kneepoint
