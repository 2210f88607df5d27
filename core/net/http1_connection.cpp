#include "core/net/transport.h"
#include "core/protocols/http/http1_parser.h"
#include "core/protocols/http/message.h"

namespace kneepoint {
namespace {

class Http1Connection final : public Connection, Transport::Owner {
public:
    Http1Connection(Route& along, Listener& listener)
        : Connection(along), listener_(listener), transport_(along, *this, listener) {}

    void send(Exchange& exchange) override {
        exchange_ = &exchange;
        exchange.connection = this;
        exchange.connecting = exchange.securing = {};
        parser_.expect_response(exchange.message->is_head, exchange.copy);
        if (transport_.is_new()) {
            transport_.open();
        } else {
            reused_ = true;
            write_request();
        }
    }

    void cancel(Exchange& /*exchange*/) override {
        exchange_ = nullptr;
        close();
    }

    bool is_idle() const override { return exchange_ == nullptr; }

private:
    void opened() override { write_request(); }

    void write_request() {
        const Message& message = *exchange_->message;
        exchange_->written_at = Clock::now();
        if (!reused_) {
            transport_.charge(*exchange_, {});
        }
        const qint64 size = message.body.size_for(exchange_->body_bytes);
        const QByteArray head = message.body.grows() ? message.bytes + http1_head_end(size) : message.bytes;
        body_size_ = size;
        body_written_ = 0;
        exchange_->bytes.out += head.size();
        transport_.write({head.data(), static_cast<std::size_t>(head.size())});
        drained();
    }

    /// Writes a large body in pieces, as fast as the socket takes them.
    void drained() override {
        constexpr std::size_t largest_piece = 64 << 10;
        while (body_written_ < body_size_ && exchange_ != nullptr && !transport_.is_congested()) {
            const std::string_view piece =
                exchange_->message->body.piece(body_written_, body_size_).substr(0, largest_piece);
            body_written_ += std::ssize(piece);
            exchange_->bytes.out += std::ssize(piece);
            transport_.write(piece);
        }
    }

    void received(std::string_view bytes) override {
        if (exchange_ == nullptr) {
            // Unsolicited bytes, such as a 408 on an idle connection, must not pass for the next response.
            close();
            return;
        }
        if (!parser_.has_begun()) {
            exchange_->first_byte_at = Clock::now();
        }
        exchange_->bytes.in += std::ssize(bytes);
        switch (parser_.feed(bytes)) {
        case Http1Parser::Progress::NeedsMore:
            break;
        case Http1Parser::Progress::Complete:
            on_completed();
            break;
        case Http1Parser::Progress::Malformed:
            close_and_end({.failure = Cause::Protocol});
        }
    }

    void on_completed() {
        const ExchangeResult ending{.status = parser_.status()};
        const bool in_step =
            !parser_.has_surplus() && body_written_ == body_size_ && transport_.unsent_bytes() == 0;
        if (!in_step || !parser_.keeps_alive() || exchange_->message->closes_connection) {
            close_and_end(ending);
            return;
        }
        Exchange& exchange = *std::exchange(exchange_, nullptr);
        listener_.set_room(*this, true);
        listener_.exchange_ended(exchange, ending);
    }

    void lost(ExchangeResult ending, bool orderly) override {
        if (orderly && parser_.ends_at_close()) {
            ending = {.status = parser_.status()};
        } else if (reused_ && !parser_.has_begun()) {
            ending.retry = ExchangeResult::Retry::IfIdempotent;
        }
        close_and_end(ending);
    }

    void close_and_end(const ExchangeResult& ending) {
        Exchange* exchange = std::exchange(exchange_, nullptr);
        close();
        if (exchange != nullptr) {
            listener_.exchange_ended(*exchange, ending);
        }
    }

    void close() {
        if (transport_.close()) {
            listener_.closed(*this);
        }
    }

    Listener& listener_;
    Transport transport_;
    Http1Parser parser_;
    Exchange* exchange_ = nullptr;
    qint64 body_size_ = 0;
    qint64 body_written_ = 0;
    bool reused_ = false;
};

} // namespace

std::unique_ptr<Connection> make_http1_connection(Route& route, Connection::Listener& listener) {
    return std::make_unique<Http1Connection>(route, listener);
}

} // namespace kneepoint
