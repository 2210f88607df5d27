#include "core/net/transport.h"

#include "core/net/endpoint.h"
#include "core/platform/system.h"
#include "core/protocols/http/http1_parser.h"

#include <QNetworkProxy>
#include <QTcpSocket>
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
    state_ = State::Connecting;
    socket_ = std::make_unique<QTcpSocket>();
    // Qt would otherwise obey http_proxy.
    socket_->setProxy(QNetworkProxy::NoProxy);
    QObject::connect(socket_.get(), &QTcpSocket::connected, [this] { on_connected(); });
    QObject::connect(socket_.get(), &QTcpSocket::readyRead, [this] { read(); });
    QObject::connect(socket_.get(), &QTcpSocket::errorOccurred,
                     [this](QAbstractSocket::SocketError error) { on_error(error); });
    QObject::connect(socket_.get(), &QTcpSocket::bytesWritten, [this] {
        if (is_open()) {
            owner_.drained();
        }
    });
    began_at_ = Clock::now();
    // Unbuffered, writing a request and reading its response take one system call each, with no copy and no
    // allocation.
    socket_->connectToHost(route_.address.isNull() ? route_.endpoint->next_host() : route_.address.toString(),
                           route_.endpoint->next_port(), QIODevice::ReadWrite | QIODevice::Unbuffered);
}

void Transport::on_connected() {
    if (state_ != State::Connecting) {
        return;
    }
    connected_at_ = Clock::now();
    listener_.connected(connected_at_ - began_at_);
    // Qt ignores this option on a socket that is not yet connected.
    socket_->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    const QByteArray request = route_.endpoint->tunnel_request();
    if (request.isEmpty()) {
        on_reached();
        return;
    }
    state_ = State::Tunnelling;
    tunnel_response_ = std::make_unique<Http1Parser>();
    // Like the response to HEAD, the response to CONNECT has no body.
    tunnel_response_->expect_response(true, nullptr);
    send({request.data(), static_cast<std::size_t>(request.size())});
}

void Transport::read_tunnel_response(std::string_view bytes) {
    const Http1Parser::Progress progress = tunnel_response_->feed(bytes);
    const int status = tunnel_response_->status();
    if (progress == Http1Parser::Progress::Complete && status / 100 == 2) {
        tunnel_response_.reset();
        connected_at_ = Clock::now();
        on_reached();
    } else if (progress != Http1Parser::Progress::NeedsMore) {
        owner_.lost({.failure = status >= 400 ? http_cause(status) : Cause::Protocol,
                     .detail = QObject::tr("The proxy refused the tunnel.")},
                    false);
    }
}

void Transport::on_reached() {
    state_ = State::Handshaking;
    const Endpoint& endpoint = *route_.endpoint;
    if (endpoint.tls) {
        tls_ = std::make_unique<TlsSession>(endpoint.tls, endpoint.host,
                                            endpoint.resumes_sessions ? &route_.tls_ticket : nullptr);
        decrypt();
    } else {
        on_open();
    }
}

void Transport::on_open() {
    state_ = State::Open;
    opened_at_ = tls_ ? Clock::now() : connected_at_;
    if (tls_) {
        listener_.secured(opened_at_ - connected_at_);
    }
    owner_.opened();
}

// Reads only once per signal. If more is waiting, the socket signals again after the others have had their
// turn.
void Transport::read() {
    static thread_local std::array<char, 64 << 10> buffer;
    if (state_ == State::Closed) {
        return;
    }
    burst_bytes_ = 0;
    const qint64 size = socket_->read(buffer.data(), buffer.size());
    const std::string_view bytes(buffer.data(), std::max<qint64>(size, 0));
    if (size < 0) {
        // An unbuffered socket emits no signal for a read error.
        on_error(socket_->error());
    } else if (state_ == State::Tunnelling) {
        read_tunnel_response(bytes);
    } else if (tls_) {
        tls_->feed(bytes);
        decrypt();
    } else if (size > 0) {
        owner_.received(bytes);
    }
}

void Transport::decrypt() {
    using Progress = TlsSession::Progress;
    Progress progress = Progress::Done;
    if (state_ == State::Handshaking) {
        progress = tls_->handshake();
        send(tls_->take_output());
        if (progress == Progress::Done && state_ == State::Handshaking) {
            on_open();
        }
    }
    for (std::string_view text; is_open() && (progress = tls_->read(text)) == Progress::Done;) {
        owner_.received(text);
    }
    if (state_ != State::Closed && (progress == Progress::Closed || progress == Progress::Failed)) {
        owner_.lost(
            {.failure = progress == Progress::Closed ? Cause::Reset : Cause::Tls, .detail = tls_->fault()},
            is_open() && progress == Progress::Closed);
    }
}

void Transport::write(std::string_view bytes) {
    if (!is_open()) {
        return;
    }
    burst_bytes_ += std::ssize(bytes);
    if (tls_ && !tls_->write(bytes)) {
        owner_.lost({.failure = Cause::Tls, .detail = tls_->fault()}, false);
    } else {
        send(tls_ ? tls_->take_output() : bytes);
    }
}

void Transport::send(std::string_view bytes) {
    if (!bytes.empty() && socket_->write(bytes.data(), std::ssize(bytes)) < 0) {
        on_error(QAbstractSocket::NetworkError);
    }
}

qint64 Transport::unsent_bytes() const {
    return socket_->bytesToWrite();
}

bool Transport::is_congested() {
    constexpr qint64 max_unsent_bytes = 64 << 10;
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
    return !is_open() || resting_ || unsent_bytes() > max_unsent_bytes;
}

void Transport::on_error(QAbstractSocket::SocketError error) {
    const bool out_of_ports = error == QAbstractSocket::UnknownSocketError && just_ran_out_of_ports();

    ExchangeResult ending{.detail = socket_->errorString()};
    switch (state_) {
    case State::Connecting:
        if (out_of_ports || error == QAbstractSocket::AddressInUseError) {
            ending.drop = Drop::Ports;
        } else if (error == QAbstractSocket::SocketResourceError) {
            ending.drop = Drop::Descriptors;
        } else {
            ending.failure = error == QAbstractSocket::SocketTimeoutError  ? Cause::Timeout
                             : error == QAbstractSocket::HostNotFoundError ? Cause::Dns
                                                                           : Cause::Refused;
        }
        break;
    case State::Tunnelling:
    case State::Handshaking:
    case State::Open:
        ending.failure = Cause::Reset;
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

void Transport::charge(Exchange& exchange, Clock::time_point since) const {
    since = std::max(since, began_at_);
    exchange.securing = std::max(Nanos::zero(), opened_at_ - std::max(since, connected_at_));
    exchange.connecting = exchange.written_at - since - exchange.securing;
}

} // namespace kneepoint
