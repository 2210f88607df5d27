#include "core/protocols/http/http1_parser.h"

#include "core/plan/limits.h"

#include <boost/beast/http/basic_parser.hpp>

#include <string>
#include <variant>

namespace kneepoint {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using boost::beast::string_view;

std::string_view view_of(string_view text) {
    return {text.data(), text.size()};
}

struct BeastMessage {
    int status = 0;
    bool head = false;
    /// Where to store the response, if `Response::begin` wants it.
    Response* offered = nullptr;
    Response* copy = nullptr;
    std::int64_t body_bytes = 0;
};

template <bool IsRequest>
class Reader final : public http::basic_parser<IsRequest> {
public:
    explicit Reader(BeastMessage& message) : message_(message) {
        this->header_limit(limits::header_bytes);
        // Boost 1.74 treats "no limit" as a limit of zero if there is a Content-Length.
        this->body_limit(UINT64_MAX);
        this->eager(true);
    }

private:
    void on_request_impl(http::verb method, string_view, string_view, int, error_code&) override {
        message_.head = method == http::verb::head;
    }

    void on_response_impl(int status, string_view reason, int version, error_code&) override {
        message_.status = status;
        message_.copy =
            message_.offered != nullptr && message_.offered->begin(status) ? message_.offered : nullptr;
        if (message_.copy != nullptr) {
            message_.copy->status_line = "HTTP/1." + QByteArray::number(version % 10) + ' ' +
                                         QByteArray::number(status) + ' ' +
                                         QByteArray(reason.data(), std::ssize(reason));
        }
    }

    void on_field_impl(http::field, string_view name, string_view value, error_code&) override {
        if (message_.copy != nullptr) {
            message_.copy->add_header(view_of(name), view_of(value));
        }
    }

    std::size_t on_body_impl(string_view body, error_code&) override {
        if (Response* copy = message_.copy) {
            copy->add_body(view_of(body));
        }
        message_.body_bytes += static_cast<std::int64_t>(body.size());
        return body.size();
    }

    std::size_t on_chunk_body_impl(std::uint64_t, string_view body, error_code& error) override {
        return on_body_impl(body, error);
    }

    void on_header_impl(error_code&) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
    void on_chunk_header_impl(std::uint64_t, string_view, error_code&) override {}
    void on_finish_impl(error_code&) override {}

    BeastMessage& message_;
};

} // namespace

struct Http1Parser::State {
    using Progress = Http1Parser::Progress;

    void start_response() { reader.emplace<Reader<false>>(message).skip(message.head); }

    /// Parses as much as possible, and removes it from the front of `bytes`.
    Progress consume(std::string_view& bytes) {
        while (!bytes.empty()) {
            error_code error;
            const std::size_t used = std::visit(
                [&](auto& parser) {
                    return parser.put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
                },
                reader);
            bytes.remove_prefix(used);
            if (error == http::error::need_more) {
                // Beast limits the header, but not a chunk's size line or the trailers.
                return bytes.size() > limits::header_bytes ? Progress::Malformed : Progress::NeedsMore;
            }
            if (error) {
                return Progress::Malformed;
            }
            if (std::visit([](const auto& parser) { return parser.is_done(); }, reader)) {
                if (std::holds_alternative<Reader<true>>(reader) || message.status >= 200 ||
                    message.status == 101) {
                    return Progress::Complete;
                }
                if (message.status < 100) {
                    return Progress::Malformed;
                }
                start_response();
            }
        }
        return Progress::NeedsMore;
    }

    BeastMessage message;
    std::variant<Reader<false>, Reader<true>> reader{std::in_place_index<0>, message};
    std::string unread;
    bool begun = false;
};

Http1Parser::Http1Parser() : state_(std::make_unique<State>()) {}

Http1Parser::~Http1Parser() = default;

void Http1Parser::expect_request() {
    state_->message = {};
    state_->begun = false;
    state_->reader.emplace<Reader<true>>(state_->message);
}

void Http1Parser::expect_response(bool to_head_request, Response* copy) {
    state_->message = {0, to_head_request, copy};
    state_->begun = false;
    state_->start_response();
}

Http1Parser::Progress Http1Parser::feed(std::string_view bytes) {
    State& state = *state_;
    state.begun = state.begun || !bytes.empty();
    if (state.unread.empty()) {
        const Progress progress = state.consume(bytes);
        state.unread = bytes;
        return progress;
    }
    std::string_view all = state.unread.append(bytes);
    const Progress progress = state.consume(all);
    state.unread.erase(0, state.unread.size() - all.size());
    return progress;
}

bool Http1Parser::ends_at_close() {
    return std::visit([](const auto& parser) { return parser.is_header_done() && parser.need_eof(); },
                      state_->reader);
}

bool Http1Parser::has_begun() const {
    return state_->begun;
}

bool Http1Parser::has_surplus() const {
    return !state_->unread.empty();
}

int Http1Parser::status() const {
    return state_->message.status;
}

std::int64_t Http1Parser::body_bytes() const {
    return state_->message.body_bytes;
}

bool Http1Parser::is_head_request() const {
    return state_->message.head;
}

bool Http1Parser::keeps_alive() const {
    return status() != 101 &&
           std::visit([](const auto& parser) { return parser.keep_alive(); }, state_->reader);
}

} // namespace kneepoint
