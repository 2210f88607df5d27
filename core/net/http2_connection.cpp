#include "core/net/endpoint.h"
#include "core/net/transport.h"
#include "core/protocols/http/http2_session.h"

#include <deque>

namespace kneepoint {
namespace {

class Http2Connection final : public Connection, Transport::Owner {
public:
    Http2Connection(Route& along, Listener& listener)
        : Connection(along), listener_(listener), transport_(along, *this, listener) {}

    void connect_ahead() override { transport_.open(); }

    void send(Exchange& exchange) override {
        if (is_idle() && last_response_at_) {
            first_after_idle_ = {transport_.now(), transport_.socket().sent_bytes()};
        }
        exchange.connection = this;
        exchange.stream = 0;
        exchange.connecting = exchange.securing = {};
        exchange.written_at = transport_.now();
        single_use_ = single_use_ || exchange.message->closes_connection;
        // Nothing is sent before the server has said how many streams it allows.
        if (waiting_.empty() && session_.stream_limit() > session_.open_streams()) {
            submit(exchange);
        } else {
            waiting_.push_back(&exchange);
        }
        if (transport_.is_new()) {
            transport_.open();
        }
        advance();
    }

    void cancel(Exchange& exchange) override {
        if (exchange.stream == 0) {
            std::erase(waiting_, &exchange);
        } else {
            session_.cancel(exchange.stream);
        }
        // A connection on which nothing came up or was answered in a whole timeout has stalled. It takes no
        // more requests, and closes once it has none.
        single_use_ = single_use_ || last_response_at_.value_or(Clock::time_point()) < exchange.written_at;
        advance();
    }

    std::size_t exchanges() const override { return waiting_.size() + session_.open_streams(); }

private:
    void opened() override {
        if (route.endpoint->tls && transport_.protocol() != "h2") {
            lost({.failure = Cause::Protocol, .detail = QObject::tr("The server did not agree to HTTP/2.")},
                 Closure::Failed);
        } else {
            advance();
        }
    }

    void received(std::string_view bytes) override {
        session_.receive(bytes, transport_.now());
        advance();
    }

    void drained() override { advance(); }

    void lost(ExchangeResult ending, Closure closure) override {
        if (!loss_ && last_response_at_ && closure != Closure::Failed) {
            ending.retry = judge_loss(closure);
        }
        if (transport_.close()) {
            loss_ = std::move(ending);
            listener_.closed(*this);
            advance();
        }
    }

    Retry judge_loss(Closure closure) {
        const Clock::time_point now = transport_.now();
        if (is_idle()) {
            route.idle_closes.note_close(0, now - *last_response_at_);
        }
        if (is_idle() || !first_after_idle_) {
            return Retry::No;
        }
        const auto [written_at, sent_before] = *first_after_idle_;
        const bool arrived =
            closure != Closure::Orderly || transport_.socket().acknowledged_bytes() > sent_before;
        return route.idle_closes.judge(0, {closure, arrived, now - *last_response_at_, now - written_at});
    }

    void note_response(Clock::time_point time) {
        if (const auto first = std::exchange(first_after_idle_, std::nullopt)) {
            route.idle_closes.note_survival(0, first->first - *last_response_at_);
        }
        last_response_at_ = time;
    }

    void submit(Exchange& exchange) {
        exchange.stream = session_.submit(*exchange.message, exchange.body_bytes, exchange.reader,
                                          exchange.bytes, &exchange);
        if (exchange.stream == 0) {
            waiting_.push_back(&exchange);
        }
    }

    /// Does all pending work. A nested call only asks for another round, so that the requests triggered by
    /// responses go out in one write.
    void advance() {
        again_ = true;
        if (std::exchange(advancing_, true)) {
            offer_room();
            return;
        }
        while (std::exchange(again_, false)) {
            place_waiting();
            offer_room();
            report_ended();
            write_output();
            if (session_.is_broken()) {
                lost({.failure = Cause::Protocol, .detail = session_.fault()}, Closure::Failed);
            } else if ((single_use_ || !session_.takes_requests()) && is_idle()) {
                lost({.failure = Cause::Reset}, Closure::Failed);
            }
        }
        advancing_ = false;
    }

    void offer_room() {
        if (!loss_) {
            const std::size_t limit = session_.stream_limit().value_or(route.stream_limit);
            // One that connects ahead of need is offered only once it works.
            const bool is_wanted = session_.stream_limit() || !waiting_.empty();
            listener_.set_room(*this,
                               is_wanted && !single_use_ && session_.takes_requests() && exchanges() < limit);
        }
    }

    void place_waiting() {
        const std::optional<std::size_t> limit = session_.stream_limit();
        // A limit of zero is the server's way to say "wait".
        if (!loss_ && session_.takes_requests() && limit.value_or(0) == 0) {
            return;
        }
        route.stream_limit = std::max<std::size_t>(1, limit.value_or(route.stream_limit));
        for (std::size_t left = waiting_.size(); left > 0; --left) {
            Exchange& exchange = *waiting_.front();
            waiting_.pop_front();
            if (!loss_ && session_.takes_requests() && session_.open_streams() < limit) {
                const Clock::time_point since = std::exchange(exchange.written_at, transport_.now());
                transport_.charge(exchange, since);
                submit(exchange);
            } else if (loss_ || !session_.is_broken()) {
                offer_room();
                listener_.exchange_ended(exchange, loss_.value_or(ExchangeResult{.failure = Cause::Refused,
                                                                                 .retry = Retry::NeverSent}));
            } else {
                waiting_.push_back(&exchange);
            }
        }
    }

    void report_ended() {
        if (loss_) {
            session_.abandon();
        }
        session_.take_ended(ended_);
        for (const Http2Session::Ended& stream : ended_) {
            Exchange& exchange = *static_cast<Exchange*>(stream.tag);
            exchange.first_byte_at = stream.first_byte_at.value_or(exchange.written_at);
            listener_.exchange_ended(exchange, ending_of(stream));
        }
        ended_.clear();
    }

    ExchangeResult ending_of(const Http2Session::Ended& stream) {
        switch (stream.outcome) {
        case Http2Session::Outcome::Completed:
            note_response(session_.received_at());
            return {.status = stream.status, .grpc_status = stream.grpc_status};
        case Http2Session::Outcome::Refused:
            return {.failure = Cause::Refused, .retry = Retry::Unprocessed};
        case Http2Session::Outcome::Malformed:
            return {.failure = Cause::Protocol, .detail = session_.fault()};
        case Http2Session::Outcome::Reset:
            break;
        }
        ExchangeResult ending = loss_.value_or(ExchangeResult{.failure = Cause::Reset});
        ending.retry = stream.first_byte_at ? Retry::No : ending.retry;
        return ending;
    }

    void write_output() {
        constexpr std::size_t largest_write = 64 << 10;
        for (bool more = true; more && transport_.is_open() && !transport_.is_congested();) {
            output_.clear();
            while (more && output_.size() < largest_write) {
                const std::string_view frame = session_.next_output();
                output_ += frame;
                more = !frame.empty();
            }
            if (!output_.empty()) {
                transport_.write(output_);
                // Sending can end a stream too.
                again_ = true;
            }
        }
    }

    Listener& listener_;
    Transport transport_;
    Http2Session session_;
    /// Exchanges that wait for a stream. Their `written_at` is when they began to wait.
    std::deque<Exchange*> waiting_;
    std::vector<Http2Session::Ended> ended_;
    std::string output_;
    std::optional<ExchangeResult> loss_;
    std::optional<Clock::time_point> last_response_at_;
    /// When the first request after an idle time was written, and the bytes sent before it. Unset once a
    /// response has followed.
    std::optional<std::pair<Clock::time_point, qint64>> first_after_idle_;
    bool single_use_ = false;
    bool advancing_ = false;
    bool again_ = false;
};

} // namespace

std::unique_ptr<Connection> make_http2_connection(Route& route, Connection::Listener& listener) {
    return std::make_unique<Http2Connection>(route, listener);
}

} // namespace kneepoint
