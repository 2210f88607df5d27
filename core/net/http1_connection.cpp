#include "core/net/transport.h"
#include "core/protocols/http/http1_parser.h"
#include "core/protocols/http/message.h"

#include <functional>

namespace kneepoint {
namespace {

class Http1Connection final : public Connection, Transport::Owner {
public:
    Http1Connection(Route& along, Listener& listener)
        : Connection(along), listener_(listener), transport_(along, *this, listener) {}

    void connect_ahead() override { transport_.open(); }

    void send(Exchange& exchange) override {
        exchange_ = &exchange;
        exchange.connection = this;
        exchange.connecting = exchange.securing = {};
        parser_.expect_response(exchange.message->is_head, exchange.reader);
        if (transport_.is_new()) {
            transport_.open();
        } else {
            exchange.written_at = transport_.now();
            write_request();
        }
    }

    void cancel(Exchange& /*exchange*/) override {
        exchange_ = nullptr;
        close();
    }

    std::size_t exchanges() const override { return exchange_ == nullptr ? 0 : 1; }

private:
    void opened() override {
        if (exchange_ == nullptr) {
            listener_.set_room(*this, true);
            return;
        }
        exchange_->written_at = transport_.now();
        transport_.charge(*exchange_, {});
        write_request();
    }

    void write_request() {
        const Message& message = *exchange_->message;

        const qint64 size = message.body.size_for(exchange_->body_bytes);
        const std::string sized = message.body.grows() ? message.bytes + http1_head_end(size) : std::string();
        const std::string& head = sized.empty() ? message.bytes : sized;
        sent_before_request_ = transport_.socket().sent_bytes();
        body_size_ = size;
        body_written_ = 0;
        exchange_->bytes.out += std::ssize(head);
        transport_.time_next_send();
        transport_.write(head);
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
            exchange_->first_byte_at = transport_.now();
            // Until the request left, it was waiting for us.
            exchange_->written_at = std::max(exchange_->written_at, transport_.socket().departed_at());
            if (reused_) {
                route.keeps_alive = true;
                route.idle_closes.note_survival(last_kind_, exchange_->written_at - idle_since_);
            }
        }
        exchange_->bytes.in += std::ssize(bytes);
        switch (parser_.feed(bytes)) {
        case Http1Parser::Progress::NeedsMore:
            break;
        case Http1Parser::Progress::Complete:
            on_completed();
            break;
        case Http1Parser::Progress::Malformed:
            close_and_end({.failure = Cause::Protocol, .detail = parser_.fault()});
        }
    }

    ExchangeResult response() const {
        return {.status = parser_.status(), .grpc_status = parser_.grpc_status()};
    }

    void on_completed() {
        const bool in_step =
            !parser_.has_surplus() && body_written_ == body_size_ && transport_.socket().unsent_bytes() == 0;
        const bool will_be_closed = route.idle_closes.closes_after(exchange_->kind);
        if (!in_step || !parser_.keeps_alive() || exchange_->message->closes_connection ||
            (will_be_closed && route.watched != nullptr)) {
            close_and_end(response());
            return;
        }
        Exchange& exchange = *std::exchange(exchange_, nullptr);
        reused_ = true;
        last_kind_ = exchange.kind;
        idle_since_ = transport_.now();
        will_be_closed ? watch() : listener_.set_room(*this, true);
        listener_.exchange_ended(exchange, response());
    }

    /// Leaves the connection unused. If the server does not close it, connections are reused again.
    void watch() {
        route.watched = this;
        after(2 * IdleCloses::prompt, [this] {
            route.idle_closes.note_survival(last_kind_, transport_.now() - idle_since_);
            close();
        });
    }

    void after(Nanos delay, std::function<void()> act) {
        timer_.fire_at(transport_.now() + delay, std::move(act));
    }

    void lost(ExchangeResult ending, Closure closure) override {
        const Clock::time_point now = transport_.now();
        if (exchange_ == nullptr) {
            if (reused_) {
                route.idle_closes.note_close(last_kind_, now - idle_since_);
            }
            close();
        } else if (closure == Closure::Orderly && parser_.finish_at_close()) {
            close_and_end(response());
        } else if (reused_ && !parser_.has_begun()) {
            const bool arrived = closure != Closure::Orderly ||
                                 transport_.socket().acknowledged_bytes() > sent_before_request_;
            lose_unanswered(ending, {closure, arrived, now - idle_since_, now - exchange_->written_at});
        } else {
            close_and_end(ending);
        }
    }

    void lose_unanswered(const ExchangeResult& ending, IdleCloses::Loss loss) {
        auto end = [this, judged = ending, loss]() mutable {
            if (loss.closure == Closure::Orderly && transport_.socket().was_reset_since_end()) {
                loss.closure = Closure::Reset;
            }
            judged.retry = route.idle_closes.judge(last_kind_, loss);
            close_and_end(judged);
        };
        // A server that shuts a connection down before closing it shows only then, by a reset, that it left
        // the request unread.
        constexpr Nanos wait_for_reset = std::chrono::milliseconds(10);
        if (loss.closure == Closure::Orderly && loss.request_arrived &&
            route.idle_closes.may_close_after(last_kind_, loss.idle)) {
            after(wait_for_reset, end);
        } else {
            end();
        }
    }

    void close_and_end(const ExchangeResult& ending) {
        Exchange* exchange = std::exchange(exchange_, nullptr);
        close();
        if (exchange != nullptr) {
            listener_.exchange_ended(*exchange, ending);
        }
    }

    void close() {
        timer_.cancel();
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
    qint64 sent_before_request_ = 0;
    /// The kind of the previous exchange, and when it ended.
    std::size_t last_kind_ = 0;
    Clock::time_point idle_since_;
    Reactor::Timer timer_{*route.reactor};
};

} // namespace

std::unique_ptr<Connection> make_http1_connection(Route& route, Connection::Listener& listener) {
    return std::make_unique<Http1Connection>(route, listener);
}

} // namespace kneepoint
