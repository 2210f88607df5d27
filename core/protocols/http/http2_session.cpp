#include "core/protocols/http/http2_session.h"

#include <QObject>
#include <QVarLengthArray>

#include <cstring>
#include <unordered_map>

#include <nghttp2/nghttp2.h>

namespace kneepoint {
namespace {

/// Responses are discarded as they arrive, so there is no reason to hold the server back.
constexpr std::int32_t receive_window = 1 << 30;
/// RFC 9113, 4.1.
constexpr std::int64_t frame_head_bytes = 9;

std::string_view text_of(const std::uint8_t* bytes, std::size_t size) {
    return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv field_of(std::string_view name, std::string_view value) {
    const auto bytes = [](std::string_view text) {
        return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
    };
    return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

} // namespace

struct Http2Session::State {
    struct OpenStream {
        Ended result;
        const Body* body = nullptr;
        qint64 body_size = 0;
        qint64 body_sent = 0;
        Stream* reader = nullptr;
        ByteCounts* bytes = nullptr;
    };

    static State& of(void* user) { return *static_cast<State*>(user); }

    /// Null once the stream has ended or been cancelled.
    OpenStream* find(std::int32_t id) {
        const auto found = streams.find(id);
        return found == streams.end() ? nullptr : &found->second;
    }

    void end(std::int32_t id, Outcome outcome) {
        if (auto stream = streams.extract(id)) {
            if (stream.mapped().reader != nullptr && outcome == Outcome::Completed) {
                stream.mapped().reader->end();
            }
            ended.push_back(stream.mapped().result);
            ended.back().outcome = outcome;
        }
    }

    void count(const nghttp2_frame_hd& head, std::int64_t ByteCounts::*direction) {
        const bool is_message =
            head.type == NGHTTP2_HEADERS || head.type == NGHTTP2_CONTINUATION || head.type == NGHTTP2_DATA;
        if (const OpenStream* stream = is_message ? find(head.stream_id) : nullptr) {
            stream->bytes->*direction += frame_head_bytes + static_cast<std::int64_t>(head.length);
        }
    }

    static int on_frame_begun(nghttp2_session*, const nghttp2_frame_hd* head, void* user) {
        of(user).count(*head, &ByteCounts::in);
        return 0;
    }

    static int on_header(nghttp2_session*, const nghttp2_frame* frame, const std::uint8_t* name,
                         std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                         std::uint8_t, void* user) {
        State& state = of(user);
        OpenStream* stream = state.find(frame->hd.stream_id);
        if (stream == nullptr) {
            return 0;
        }
        if (text_of(name, name_size) == "grpc-status") {
            stream->result.grpc_status = grpc_status_of(text_of(value, value_size));
        }
        if (text_of(name, name_size) == ":status") {
            // nghttp2 has checked that these are three digits.
            stream->result.status = 100 * (value[0] - '0') + 10 * (value[1] - '0') + (value[2] - '0');
            stream->result.first_byte_at = stream->result.first_byte_at.value_or(state.received_at);
            if (stream->reader != nullptr) {
                stream->reader->begin(stream->result.status,
                                      std::string("HTTP/2 ").append(text_of(value, value_size)));
            }
        } else if (stream->reader != nullptr) {
            stream->reader->header(text_of(name, name_size), text_of(value, value_size));
        }
        return 0;
    }

    static int on_data(nghttp2_session* session, std::uint8_t, std::int32_t id, const std::uint8_t* bytes,
                       std::size_t size, void* user) {
        if (const OpenStream* stream = of(user).find(id);
            stream != nullptr && stream->reader != nullptr && !stream->reader->data(text_of(bytes, size))) {
            nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, id, NGHTTP2_CANCEL);
            of(user).end(id, Outcome::Completed);
        }
        return 0;
    }

    /// nghttp2 does not call this for a frame that leaves the response malformed or truncated.
    static int on_frame(nghttp2_session* session, const nghttp2_frame* frame, void* user) {
        const nghttp2_frame_hd& head = frame->hd;
        State& state = of(user);
        if (head.type == NGHTTP2_SETTINGS) {
            state.has_settings = true;
        } else if (head.type == NGHTTP2_RST_STREAM) {
            state.end(head.stream_id, frame->rst_stream.error_code == NGHTTP2_REFUSED_STREAM
                                          ? Outcome::Refused
                                          : Outcome::Reset);
        } else if ((head.type == NGHTTP2_HEADERS || head.type == NGHTTP2_DATA) &&
                   (head.flags & NGHTTP2_FLAG_END_STREAM) != 0) {
            if (const OpenStream* stream = state.find(head.stream_id);
                stream != nullptr && stream->body_sent < stream->body_size) {
                nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, head.stream_id, NGHTTP2_CANCEL);
            }
            state.end(head.stream_id, Outcome::Completed);
        }
        return 0;
    }

    static int on_frame_sent(nghttp2_session*, const nghttp2_frame* frame, void* user) {
        of(user).count(frame->hd, &ByteCounts::out);
        // We never ask for GOAWAY, so nghttp2 sends one only after a protocol error by the peer.
        of(user).broken = of(user).broken || frame->hd.type == NGHTTP2_GOAWAY;
        return 0;
    }

    static int on_invalid_frame(nghttp2_session*, const nghttp2_frame*, int error, void* user) {
        of(user).fault =
            QObject::tr("The server broke the rules of HTTP/2: %1.").arg(nghttp2_strerror(error));
        return 0;
    }

    static int on_close(nghttp2_session*, std::int32_t id, std::uint32_t code, void* user) {
        of(user).end(id, code == NGHTTP2_REFUSED_STREAM ? Outcome::Refused : Outcome::Malformed);
        return 0;
    }

    static ssize_t read_body(nghttp2_session*, std::int32_t id, std::uint8_t* buffer, std::size_t room,
                             std::uint32_t* flags, nghttp2_data_source*, void* user) {
        OpenStream* stream = of(user).find(id);
        if (stream == nullptr) {
            return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        }
        const std::string_view piece =
            stream->body->piece(stream->body_sent, stream->body_size).substr(0, room);
        std::memcpy(buffer, piece.data(), piece.size());
        stream->body_sent += std::ssize(piece);
        if (stream->body_sent == stream->body_size) {
            *flags |= NGHTTP2_DATA_FLAG_EOF;
        }
        return std::ssize(piece);
    }

    nghttp2_session* session = nullptr;
    std::unordered_map<std::int32_t, OpenStream> streams;
    std::vector<Ended> ended;
    Clock::time_point received_at;
    QString fault;
    bool has_settings = false;
    bool broken = false;
};

Http2Session::Http2Session() : state_(std::make_unique<State>()) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_begin_frame_callback(callbacks, State::on_frame_begun);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, State::on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, State::on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, State::on_frame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, State::on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, State::on_close);
    nghttp2_session_callbacks_set_on_invalid_frame_recv_callback(callbacks, State::on_invalid_frame);
    nghttp2_option* options = nullptr;
    nghttp2_option_new(&options);
    nghttp2_option_set_max_send_header_block_length(options, SIZE_MAX);
    nghttp2_session_client_new2(&state_->session, callbacks, state_.get(), options);
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);

    const std::array<nghttp2_settings_entry, 2> settings{
        {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0}, {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, receive_window}}};
    nghttp2_submit_settings(state_->session, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(state_->session, NGHTTP2_FLAG_NONE, 0, receive_window);
}

Http2Session::~Http2Session() {
    nghttp2_session_del(state_->session);
}

int Http2Session::submit(const Message& message, qint64 body_bytes, Stream* reader, ByteCounts& bytes,
                         void* tag) {
    const qint64 size = message.body.size_for(body_bytes);
    QVarLengthArray<nghttp2_nv, 32> fields;
    for (const auto& [name, value] : message.fields.all()) {
        fields.append(field_of(name, value));
    }
    const std::string length = message.body.grows() ? std::to_string(size) : std::string();
    if (!length.empty()) {
        fields.append(field_of("content-length", length));
    }
    const nghttp2_data_provider body{{}, State::read_body};
    const std::int32_t id = nghttp2_submit_request(state_->session, nullptr, fields.data(), fields.size(),
                                                   size > 0 ? &body : nullptr, nullptr);
    if (id <= 0) {
        return 0;
    }

    state_->streams.emplace(id, State::OpenStream{.result = {.tag = tag},
                                                  .body = &message.body,
                                                  .body_size = size,
                                                  .reader = reader,
                                                  .bytes = &bytes});
    return id;
}

void Http2Session::cancel(int stream) {
    if (state_->streams.erase(stream) > 0) {
        nghttp2_submit_rst_stream(state_->session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_CANCEL);
    }
}

void Http2Session::abandon() {
    while (!state_->streams.empty()) {
        state_->end(state_->streams.begin()->first, Outcome::Reset);
    }
}

void Http2Session::receive(std::string_view bytes, Clock::time_point now) {
    state_->received_at = now;
    if (nghttp2_session_mem_recv(state_->session, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                 bytes.size()) < 0) {
        state_->broken = true;
    }
}

std::string_view Http2Session::next_output() {
    const std::uint8_t* bytes = nullptr;
    const ssize_t size = state_->broken ? 0 : nghttp2_session_mem_send(state_->session, &bytes);
    state_->broken = state_->broken || size < 0;
    return size > 0 ? text_of(bytes, size) : std::string_view();
}

void Http2Session::take_ended(std::vector<Ended>& ended) {
    ended.insert(ended.end(), state_->ended.begin(), state_->ended.end());
    state_->ended.clear();
}

Clock::time_point Http2Session::received_at() const {
    return state_->received_at;
}

std::size_t Http2Session::open_streams() const {
    return state_->streams.size();
}

std::optional<std::size_t> Http2Session::stream_limit() const {
    if (!state_->has_settings) {
        return std::nullopt;
    }
    return nghttp2_session_get_remote_settings(state_->session, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
}

bool Http2Session::takes_requests() const {
    return !state_->broken && nghttp2_session_check_request_allowed(state_->session) != 0;
}

const QString& Http2Session::fault() const {
    return state_->fault;
}

bool Http2Session::is_broken() const {
    // A peer whose first frame is not SETTINGS does not speak HTTP/2.
    return state_->broken || (!state_->has_settings && !takes_requests());
}

} // namespace kneepoint
