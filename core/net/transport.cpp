#include "core/net/transport.h"

#include "core/base/utf8.h"
#include "core/net/endpoint.h"
#include "core/protocols/http/http1_parser.h"

#include <cerrno>

namespace kneepoint {

Transport::Transport(Route& route, Transport::Owner& owner, Connection::Listener& listener)
    : route_(route), owner_(owner), listener_(listener) {}

Transport::~Transport() = default;

void Transport::open() {
    state_ = State::Connecting;
    began_at_ = now();
    if (!route_.address.isNull()) {
        addresses_ = {route_.address};
        connect_to_next();
        return;
    }
    look_up();
}

void Transport::look_up() {
    const QHostInfo* found = route_.lookup.result(route_.endpoint->next_host(), now());
    if (found == nullptr) {
        timer_.fire_at(now() + std::chrono::milliseconds(1), [this] { look_up(); });
    } else if (addresses_ = found->addresses(); addresses_.isEmpty()) {
        lose({.failure = Cause::Dns, .detail = found->errorString()});
    } else {
        connect_to_next();
    }
}

void Transport::connect_to_next() {
    if (const int error = socket_->connect(addresses_.takeFirst(), route_.endpoint->next_port());
        error != 0) {
        connect_finished(error);
    }
}

void Transport::connect_finished(int error) {
    if (error == 0) {
        on_connected();
    } else if (!addresses_.isEmpty()) {
        connect_to_next();
    } else if (error == EADDRNOTAVAIL || error == EADDRINUSE) {
        lose({.drop = Drop::Ports});
    } else if (error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
        lose({.drop = Drop::Descriptors});
    } else if (error == ECONNRESET || error == EPIPE) {
        lose({.failure = Cause::Reset});
    } else {
        route_.endpoint->addresses->look_up_soon();
        lose({.failure = error == ETIMEDOUT ? Cause::Timeout : Cause::Refused,
              .detail = qt_error_string(error)});
    }
}

void Transport::on_connected() {
    connected_at_ = now();
    listener_.connected(connected_at_ - began_at_);
    const QByteArray request = route_.endpoint->tunnel_request();
    if (request.isEmpty()) {
        on_reached();
        return;
    }
    state_ = State::Tunnelling;
    tunnel_response_ = std::make_unique<Http1Parser>();
    // Like the response to HEAD, the response to CONNECT has no body.
    tunnel_response_->expect_response(true, nullptr);
    socket_->send(view_of(request));
}

void Transport::read_tunnel_response(std::string_view bytes) {
    const Http1Parser::Progress progress = tunnel_response_->feed(bytes);
    const int status = tunnel_response_->status();
    if (progress == Http1Parser::Progress::Complete && status / 100 == 2) {
        tunnel_response_.reset();
        connected_at_ = now();
        on_reached();
    } else if (progress != Http1Parser::Progress::NeedsMore) {
        lose({.failure = status >= 400 ? http_cause(status) : Cause::Protocol,
              .detail = QObject::tr("The proxy refused the tunnel.")});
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
    opened_at_ = tls_ ? now() : connected_at_;
    if (tls_) {
        listener_.secured(opened_at_ - connected_at_);
    }
    owner_.opened();
}

void Transport::ended(Socket::End end) {
    lose({.failure = Cause::Reset}, !is_open()                   ? Closure::Failed
                                    : end == Socket::End::Closed ? Closure::Orderly
                                                                 : Closure::Reset);
}

void Transport::received(std::string_view bytes) {
    burst_bytes_ = 0;
    ++reads_;
    if (state_ == State::Lost) {
        return;
    }
    if (state_ == State::Tunnelling) {
        read_tunnel_response(bytes);
    } else if (tls_) {
        tls_->feed(bytes);
        decrypt();
    } else {
        owner_.received(bytes);
    }
}

void Transport::writable() {
    if (is_open()) {
        owner_.drained();
    }
}

void Transport::decrypt() {
    using Progress = TlsSession::Progress;
    Progress progress = Progress::Done;
    if (state_ == State::Handshaking) {
        progress = tls_->handshake();
        socket_->send(tls_->take_output());
        if (progress == Progress::Done) {
            on_open();
        }
    }
    for (std::string_view text; is_open() && (progress = tls_->read(text)) == Progress::Done;) {
        owner_.received(text);
    }
    if (progress == Progress::Closed) {
        lose({.failure = Cause::Reset}, is_open() ? Closure::Orderly : Closure::Failed);
    } else if (progress == Progress::Failed) {
        lose({.failure = Cause::Tls, .detail = tls_->fault()});
    } else if (is_open()) {
        // Reading can call for a reply, as when the server asks for a certificate only now.
        socket_->send(tls_->take_output());
    }
}

void Transport::write(std::string_view bytes) {
    if (!is_open()) {
        return;
    }
    burst_bytes_ += std::ssize(bytes);
    if (tls_ && !tls_->write(bytes)) {
        lose({.failure = Cause::Tls, .detail = tls_->fault()});
    } else {
        socket_->send(tls_ ? tls_->take_output() : bytes);
    }
}

bool Transport::is_congested() {

    constexpr qint64 longest_burst_bytes = 512 << 10;
    // A peer that reads as fast as we write must not keep the other connections waiting.
    if (burst_bytes_ > longest_burst_bytes && !std::exchange(resting_, true)) {
        timer_.fire_at(now(), [this] {
            burst_bytes_ = 0;
            resting_ = false;
            writable();
        });
    }
    return !is_open() || resting_ || !socket_->can_send() || socket_->is_backlogged();
}

void Transport::lose(ExchangeResult ending, Closure closure) {
    if (state_ != State::Lost && state_ != State::Closed) {
        state_ = State::Lost;
        owner_.lost(std::move(ending), closure);
    }
}

bool Transport::close() {
    socket_->close();
    timer_.cancel();
    return std::exchange(state_, State::Closed) != State::Closed;
}

void Transport::charge(Exchange& exchange, Clock::time_point since) const {
    since = std::max(since, began_at_);
    exchange.securing = std::max(Nanos::zero(), opened_at_ - std::max(since, connected_at_));
    exchange.connecting = exchange.written_at - since - exchange.securing;
}

} // namespace kneepoint
