#include "core/engine/connection.h"
#include "core/engine/script.h"
#include "core/http/http1_parser.h"
#include "core/http/http1_request.h"
#include "core/platform/system.h"

#include <QNetworkProxy>
#include <QSslSocket>

namespace kneepoint {
namespace {

class Http1Connection final : public Connection {
public:
    Http1Connection(const Endpoint& endpoint, Listener& listener)
        : endpoint_(endpoint), listener_(listener) {}

    ~Http1Connection() override {
        if (socket_) {
            socket_->disconnect();
            socket_->abort();
        }
    }

    void send(Exchange& exchange) override {
        exchange_ = &exchange;
        exchange.connection = this;
        parser_.expect_answer(exchange.step->is_head, exchange.copy);
        if (state_ == State::New) {
            open();
        } else {
            reused_ = true;
            write_request();
        }
    }

    void cancel(Exchange& /*exchange*/) override {
        exchange_ = nullptr;
        close();
    }

private:
    static constexpr qint64 most_unsent_bytes = 64 << 10;

    enum class State { New, Connecting, Handshaking, Open, Closed };

    void open() {
        state_ = State::Connecting;
        auto* secure = endpoint_.tls ? new QSslSocket : nullptr;
        socket_.reset(secure != nullptr ? secure : new QTcpSocket);
        // Qt would otherwise obey http_proxy.
        socket_->setProxy(QNetworkProxy::NoProxy);
        QObject::connect(socket_.get(), &QTcpSocket::connected, [this] { on_connected(); });
        QObject::connect(socket_.get(), &QTcpSocket::readyRead, [this] { read_answer(); });
        QObject::connect(socket_.get(), &QTcpSocket::errorOccurred,
                         [this](QAbstractSocket::SocketError error) { on_error(error); });
        if (secure == nullptr) {
            QObject::connect(socket_.get(), &QTcpSocket::bytesWritten, [this] { write_filler(); });
            opened_at_ = Clock::now();
            socket_->connectToHost(endpoint_.address, endpoint_.port);
            return;
        }
        QObject::connect(secure, &QSslSocket::encrypted, [this] { on_open(); });
        QObject::connect(secure, &QSslSocket::encryptedBytesWritten, [this] { write_filler(); });
        secure->setSslConfiguration(*endpoint_.tls);
        secure->setPeerVerifyName(endpoint_.host);
        opened_at_ = Clock::now();
        // The handshake is started by hand, so that its cost is not taken for the network's round trip.
        secure->connectToHost(endpoint_.address.toString(), endpoint_.port);
    }

    void on_connected() {
        if (state_ != State::Connecting) {
            return;
        }
        state_ = State::Handshaking;
        listener_.connected(Clock::now() - opened_at_);
        // Qt ignores this option on a socket that is not yet connected.
        socket_->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        if (endpoint_.tls) {
            static_cast<QSslSocket&>(*socket_).startClientEncryption();
        } else {
            on_open();
        }
    }

    void on_open() {
        if (state_ == State::Handshaking) {
            state_ = State::Open;
            write_request();
        }
    }

    void write_request() {
        exchange_->written_at = Clock::now();
        const Step& step = *exchange_->step;
        socket_->write(step.request);
        if (const auto& body = step.growing_body) {
            const qint64 text_bytes = body->before.size() + body->after.size();
            filler_left_ = std::max<qint64>(0, exchange_->body_bytes - text_bytes);
            socket_->write(http1_head_end(text_bytes + *filler_left_) + body->before);
            write_filler();
        }
        socket_->flush();
    }

    /// A piece at a time, as the socket takes it.
    void write_filler() {
        if (!filler_left_ || exchange_ == nullptr || unsent_bytes() > most_unsent_bytes) {
            return;
        }
        const GrowingBody& body = *exchange_->step->growing_body;
        const qint64 size = std::min<qint64>(*filler_left_, body.filler.size());
        socket_->write(QByteArray::fromRawData(body.filler.data(), size));
        if (*filler_left_ -= size; *filler_left_ == 0) {
            filler_left_.reset();
            socket_->write(body.after);
        }
    }

    void read_answer() {
        static thread_local std::array<char, 64 << 10> buffer;
        while (socket_->bytesAvailable() > 0) {
            const qint64 size = socket_->read(buffer.data(), buffer.size());
            if (size <= 0) {
                return;
            }
            if (exchange_ == nullptr) {
                // Such as a 408 to an idle connection, which must not pass for the next request's answer.
                close();
                continue;
            }
            switch (parser_.feed({buffer.data(), static_cast<std::size_t>(size)})) {
            case Http1Parser::Progress::NeedsMore:
                break;
            case Http1Parser::Progress::Complete:
                on_answered();
                return;
            case Http1Parser::Progress::Malformed:
                close_and_end({.failure = Cause::Protocol});
            }
        }
    }

    void on_answered() {
        const Ending ending{.status = parser_.status()};
        const bool in_step =
            !parser_.has_surplus() && socket_->bytesAvailable() == 0 && unsent_bytes() == 0 && !filler_left_;
        if (!in_step || !parser_.keeps_alive() || exchange_->step->closes_connection || peer_gone_) {
            close_and_end(ending);
            return;
        }
        Exchange& exchange = *std::exchange(exchange_, nullptr);
        listener_.has_room(*this);
        listener_.exchange_ended(exchange, ending);
    }

    qint64 unsent_bytes() const {
        return socket_->bytesToWrite() +
               (endpoint_.tls ? static_cast<QSslSocket&>(*socket_).encryptedBytesToWrite() : 0);
    }

    void on_error(QAbstractSocket::SocketError error) {
        const bool out_of_ports = error == QAbstractSocket::UnknownSocketError && just_ran_out_of_ports();
        peer_gone_ = true;
        if (state_ == State::Open) {
            read_answer();
        }
        Ending ending{.detail = socket_->errorString()};
        switch (state_) {
        case State::Connecting:
            if (out_of_ports || error == QAbstractSocket::AddressInUseError) {
                ending.drop = Drop::Ports;
            } else if (error == QAbstractSocket::SocketResourceError) {
                ending.drop = Drop::Descriptors;
            } else {
                ending.failure =
                    error == QAbstractSocket::SocketTimeoutError ? Cause::Timeout : Cause::Refused;
            }
            break;
        case State::Handshaking:
            ending.failure = error == QAbstractSocket::RemoteHostClosedError ? Cause::Reset : Cause::Tls;
            break;
        case State::Open:
            if (error == QAbstractSocket::RemoteHostClosedError && parser_.ends_at_close()) {
                ending.status = parser_.status();
            } else {
                ending.failure = error == QAbstractSocket::SslInternalError ? Cause::Tls : Cause::Reset;
                ending.connection_was_stale = reused_ && !parser_.has_begun();
            }
            break;
        case State::New:
        case State::Closed:
            return;
        }
        close_and_end(ending);
    }

    void close_and_end(const Ending& ending) {
        Exchange* exchange = std::exchange(exchange_, nullptr);
        close();
        if (exchange != nullptr) {
            listener_.exchange_ended(*exchange, ending);
        }
    }

    /// The socket itself goes with this object, outside its own signals.
    void close() {
        if (std::exchange(state_, State::Closed) != State::Closed) {
            reset_on_close(socket_->socketDescriptor());
            listener_.closed(*this);
        }
    }

    const Endpoint& endpoint_;
    Listener& listener_;
    std::unique_ptr<QTcpSocket> socket_;
    Http1Parser parser_;
    Exchange* exchange_ = nullptr;
    /// Set until all of a growing body has been handed to the socket.
    std::optional<qint64> filler_left_;
    Clock::time_point opened_at_;
    State state_ = State::New;
    bool reused_ = false;
    bool peer_gone_ = false;
};

} // namespace

std::unique_ptr<Connection> make_http1_connection(const Endpoint& endpoint, Connection::Listener& listener) {
    return std::make_unique<Http1Connection>(endpoint, listener);
}

} // namespace kneepoint
