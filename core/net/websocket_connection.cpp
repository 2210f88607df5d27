#include "core/net/websocket_connection.h"

#include "core/base/http_status.h"
#include "core/base/utf8.h"
#include "core/protocols/http/message.h"

#include <QUuid>

namespace kneepoint {

void WebSocketConnection::send(Exchange& exchange) {
    exchange_ = &exchange;
    exchange.connection = this;
    exchange.connecting = exchange.securing = {};
    parser_.expect_response(false, this);
    transport_.open();
}

void WebSocketConnection::abort() {
    exchange_ = nullptr;
    holder_ = nullptr;
    close();
}

void WebSocketConnection::opened() {
    exchange_->written_at = transport_.now();
    transport_.charge(*exchange_, {});
    key_ = QUuid::createUuid().toRfc4122().toBase64();
    std::string request = exchange_->message->bytes;
    request.insert(request.size() - 2, "Sec-WebSocket-Key: " + key_.toStdString() + "\r\n");
    exchange_->bytes.out += std::ssize(request);
    transport_.write(request);
}

void WebSocketConnection::header(std::string_view name, std::string_view value) {
    if (is_word(name, "Sec-WebSocket-Accept")) {
        is_accepted_ = value == view_of(websocket_accept(key_));
    }
    exchange_->reader->header(name, value);
}

void WebSocketConnection::received(std::string_view bytes) {
    is_reading_ = true;
    frames_ ? read_frames(bytes) : read_handshake(bytes);
    is_reading_ = false;
    if (frames_ && !frames_->output.empty()) {
        write_output();
        drained();
    }
}

void WebSocketConnection::read_handshake(std::string_view bytes) {
    if (!parser_.has_begun()) {
        exchange_->first_byte_at = transport_.now();
    }
    exchange_->bytes.in += std::ssize(bytes);
    const Http1Parser::Progress progress = parser_.feed(bytes);
    if (progress == Http1Parser::Progress::NeedsMore) {
        return;
    }
    if (progress == Http1Parser::Progress::Malformed) {
        close_and_end({.failure = Cause::Protocol, .detail = parser_.fault()});
    } else if (parser_.status() != http_switching_protocols) {
        close_and_end({.status = parser_.status()});
    } else if (!is_accepted_) {
        close_and_end({.failure = Cause::Protocol,
                       .detail = QObject::tr("Its Sec-WebSocket-Accept is missing or wrong.")});
    } else {
        frames_.emplace(WebSocketFrames::Role::Client, [this](std::string_view message, bool /*is_binary*/) {
            if (holder_ != nullptr) {
                holder_->message_came(message);
            }
        });
        const std::string first_frames = parser_.take_surplus();
        exchange_->bytes.in -= std::ssize(first_frames);
        listener_.exchange_ended(*std::exchange(exchange_, nullptr), {.status = http_switching_protocols});
        read_frames(first_frames);
    }
}

void WebSocketConnection::read_frames(std::string_view bytes) {
    using State = WebSocketFrames::State;
    bytes_read_ += std::ssize(bytes);
    const State state = frames_->feed(bytes);
    if (state == State::Open || holder_ == nullptr) {
        return;
    }
    // Closing resets the connection, which could take our closing frame with it. So the server closes first.
    timer_.fire_at(transport_.now() + std::chrono::seconds(1), [this] { close(); });
    if (state != State::ClosedByPeer) {
        tell_end({.failure = state == State::Malformed ? Cause::Stream : Cause::Unchecked,
                  .detail = frames_->detail()});
    } else if (is_shut_ && frames_->close_code() == WebSocketFrames::normal_closure) {
        tell_end({});
    } else {
        tell_end(
            {.failure = Cause::Reset,
             .detail =
                 QObject::tr("The server closed the WebSocket, with code %1.").arg(frames_->close_code())},
            frames_->detail());
    }
}

std::int64_t WebSocketConnection::send_message(std::string_view message, bool is_binary) {
    const std::size_t before = frames_->output.size();
    frames_->send(message, is_binary);
    const auto size = static_cast<std::int64_t>(frames_->output.size() - before);
    write_output();
    return size;
}

void WebSocketConnection::shut(Nanos limit) {
    is_shut_ = true;
    timer_.fire_at(transport_.now() + limit, [this] {
        close();
        tell_end({.failure = Cause::Timeout,
                  .detail = QObject::tr(
                      "The server did not confirm the close, so it may not have read all messages.")});
    });
    frames_->send_close();
    write_output();
}

void WebSocketConnection::write_output() {
    constexpr std::size_t most_kept = 1 << 10;
    if (is_reading_ || !frames_ || frames_->output.empty()) {
        return;
    }
    std::string bytes = std::exchange(frames_->output, {});
    transport_.write(bytes);
    if (bytes.capacity() <= most_kept && frames_->output.empty()) {
        bytes.clear();
        frames_->output = std::move(bytes);
    }
}

void WebSocketConnection::drained() {
    if (holder_ != nullptr) {
        holder_->socket_drained();
    }
}

void WebSocketConnection::lost(ExchangeResult ending, Closure closure) {
    if (!frames_) {
        const bool is_whole = closure == Closure::Orderly && parser_.finish_at_close();
        close_and_end(is_whole ? ExchangeResult{.status = parser_.status()} : ending);
        return;
    }
    close();
    if (ending.detail.isEmpty()) {
        ending.detail = QObject::tr("The server ended the connection without closing the WebSocket.");
    }
    tell_end(is_shut_ && closure == Closure::Orderly ? ExchangeResult() : ending);
}

void WebSocketConnection::close_and_end(const ExchangeResult& ending) {
    close();
    listener_.exchange_ended(*std::exchange(exchange_, nullptr), ending);
}

void WebSocketConnection::tell_end(const ExchangeResult& ending, const QString& reason) {
    if (Holder* holder = std::exchange(holder_, nullptr)) {
        holder->socket_ended(ending, reason);
    }
}

void WebSocketConnection::close() {
    timer_.cancel();
    if (transport_.close()) {
        listener_.closed(*this);
    }
}

} // namespace kneepoint
