#include "core/protocols/websocket/frames.h"

#include "core/base/utf8.h"

#include <QCryptographicHash>
#include <QObject>
#include <QRandomGenerator>
#include <QtEndian>

#include <wslay/wslay.h>

namespace kneepoint {

QByteArray websocket_accept(QByteArrayView key) {
    return QCryptographicHash::hash(key.toByteArray() + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
                                    QCryptographicHash::Sha1)
        .toBase64();
}

struct WebSocketFrames::Callbacks {
    static ssize_t write(const std::uint8_t* bytes, std::size_t size, int /*flags*/, void* user) {
        static_cast<WebSocketFrames*>(user)->output.append(reinterpret_cast<const char*>(bytes), size);
        return static_cast<ssize_t>(size);
    }

    static ssize_t read(std::uint8_t* buffer, std::size_t room, int /*flags*/, void* user) {
        std::string_view& input = static_cast<WebSocketFrames*>(user)->input_;
        const std::size_t size = input.copy(reinterpret_cast<char*>(buffer), room);
        input.remove_prefix(size);
        return static_cast<ssize_t>(size);
    }

    static int make_mask(std::uint8_t* mask, std::size_t /*four*/, void* /*user*/) {
        static thread_local QRandomGenerator random = QRandomGenerator::securelySeeded();
        qToUnaligned(random.generate(), mask);
        return 0;
    }
};

WebSocketFrames::WebSocketFrames(Role role, Receive receive) : role_(role), receive_(std::move(receive)) {
    // wslay's events would assemble messages too, but take twice the memory and allocate for each.
    const wslay_frame_callbacks callbacks{Callbacks::write, Callbacks::read, Callbacks::make_mask};
    wslay_frame_context_init(&context_, &callbacks, this);
}

WebSocketFrames::~WebSocketFrames() {
    wslay_frame_context_free(context_);
}

WebSocketFrames::State WebSocketFrames::feed(std::string_view bytes) {
    input_ = bytes;
    while (state_ == State::Open) {
        wslay_frame_iocb frame{};
        const ssize_t size = wslay_frame_recv(context_, &frame);
        if (size == WSLAY_ERR_WANT_READ && input_.empty()) {
            break;
        }
        if (size == WSLAY_ERR_WANT_READ) {
            continue;
        }
        const bool is_control = wslay_is_ctrl_frame(frame.opcode) != 0;
        const bool is_known = frame.opcode <= (is_control ? WSLAY_PONG : WSLAY_BINARY_FRAME);
        const bool is_in_order = is_in_frame_ || is_control ||
                                 (frame.opcode == WSLAY_CONTINUATION_FRAME) == (message_opcode_ != 0);
        if (size < 0 || frame.rsv != 0 || !is_known || !is_in_order ||
            (frame.mask != 0) != (role_ == Role::Server)) {
            refuse(State::Malformed, WSLAY_CODE_PROTOCOL_ERROR, QObject::tr("A frame breaks the protocol."));
            break;
        }
        if (!is_in_frame_ && !is_control && frame.payload_length > message_limit - message_.size()) {
            refuse(State::TooLarge, WSLAY_CODE_MESSAGE_TOO_BIG,
                   QObject::tr("A message is larger than %1 MB.").arg(message_limit >> 20));
            break;
        }
        const std::string_view piece(reinterpret_cast<const char*>(frame.data), frame.data_length);
        frame_read_ = (is_in_frame_ ? frame_read_ : 0) + piece.size();
        is_in_frame_ = frame_read_ < frame.payload_length;
        if (!is_control) {
            message_opcode_ = std::max(message_opcode_, frame.opcode);
            take_data(piece, !is_in_frame_ && frame.fin != 0);
        } else if (control_.append(piece); !is_in_frame_) {
            take_control(frame.opcode);
        }
    }
    return state_;
}

void WebSocketFrames::take_data(std::string_view piece, bool is_last) {
    if (!is_last || !message_.empty()) {
        if (!memory_.add(std::ssize(piece))) {
            refuse(State::TooLarge, WSLAY_CODE_MESSAGE_TOO_BIG,
                   QObject::tr("The messages under way took more than %1 MB together.")
                       .arg(ResponseMemory::limit_bytes >> 20));
            return;
        }
        piece = message_.append(piece);
    }
    if (!is_last) {
        return;
    }
    const bool is_binary = std::exchange(message_opcode_, 0) == WSLAY_BINARY_FRAME;
    if (is_binary || QByteArrayView(piece).isValidUtf8()) {
        receive_(piece, is_binary);
    } else {
        refuse(State::Malformed, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA,
               QObject::tr("A text message is not UTF-8."));
    }
    std::string().swap(message_);
    memory_ = {};
}

void WebSocketFrames::take_control(std::uint8_t opcode) {
    const std::string payload = std::exchange(control_, {});
    if (opcode == WSLAY_PING) {
        send_frame(WSLAY_PONG, payload);
    } else if (opcode == WSLAY_CONNECTION_CLOSE) {
        state_ = State::ClosedByPeer;
        if (payload.size() >= 2) {
            close_code_ = qFromBigEndian<quint16>(payload.data());
            detail_ = text_from(QByteArrayView(payload).sliced(2));
        }
        send_close();
    }
}

void WebSocketFrames::refuse(State state, int code, QString why) {
    state_ = state;
    detail_ = std::move(why);
    send_close(code);
}

void WebSocketFrames::send(std::string_view message, bool is_binary) {
    send_frame(is_binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME, message);
}

void WebSocketFrames::send_close(int code) {
    std::array<char, 2> payload{};
    qToBigEndian(static_cast<quint16>(code), payload.data());
    send_frame(WSLAY_CONNECTION_CLOSE, {payload.data(), payload.size()});
    has_sent_close_ = true;
}

void WebSocketFrames::send_frame(std::uint8_t opcode, std::string_view payload) {
    wslay_frame_iocb frame{.fin = 1,
                           .opcode = opcode,
                           .payload_length = payload.size(),
                           .mask = static_cast<std::uint8_t>(role_ == Role::Client),
                           .data = reinterpret_cast<const std::uint8_t*>(payload.data()),
                           .data_length = payload.size()};
    if (!has_sent_close_) {
        wslay_frame_send(context_, &frame);
    }
}

} // namespace kneepoint
