#include "core/protocols/http/http1_parser.h"

#include "core/base/printable.h"
#include "core/plan/limits.h"

#include <QObject>

#include <algorithm>
#include <charconv>

namespace kneepoint {
namespace {

std::optional<std::uint64_t> whole_number(std::string_view digits, int base) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number)
                                                                        : std::nullopt;
}

/// Whether a status line starts so, or may yet do so.
bool starts_as_http(std::string_view line) {
    constexpr std::string_view start = "HTTP/";
    return is_word(line.substr(0, start.size()), start.substr(0, line.size()));
}

QString excerpt_of(std::string_view text) {
    return printable(QString::fromLatin1(text.data(), std::min<qsizetype>(std::ssize(text), 24)));
}

} // namespace

void Http1Parser::expect_request(Stream* reader) {
    expect_response(false, reader);
    reads_request_ = true;
}

void Http1Parser::expect_response(bool to_head_request, Stream* reader) {
    stage_ = Stage::StartLine;
    message_ = {};
    reader_ = reader;
    reads_request_ = false;
    is_head_ = to_head_request;
    has_begun_ = false;
}

Http1Parser::Progress Http1Parser::feed(std::string_view bytes) {
    has_begun_ = has_begun_ || !bytes.empty();
    if (unread_.empty()) {
        consume(bytes);
        unread_ = bytes;
    } else {
        std::string_view all = unread_.append(bytes);
        consume(all);
        unread_.erase(0, unread_.size() - all.size());
    }
    return stage_ == Stage::Done     ? Progress::Complete
           : stage_ == Stage::Failed ? Progress::Malformed
                                     : Progress::NeedsMore;
}

void Http1Parser::consume(std::string_view& bytes) {
    while (!bytes.empty() && stage_ != Stage::Done && stage_ != Stage::Failed) {
        if (stage_ == Stage::Body || stage_ == Stage::BodyUntilClose || stage_ == Stage::Chunk) {
            take_body(bytes);
        } else if (!take_line(bytes)) {
            return;
        }
    }
}

void Http1Parser::take_body(std::string_view& bytes) {
    const std::string_view piece = bytes.substr(0, missing_);
    const bool wants_more = reader_ == nullptr || reader_->data(piece);
    message_.body_bytes += std::ssize(piece);
    missing_ -= piece.size();
    bytes.remove_prefix(piece.size());
    if (missing_ == 0 && stage_ == Stage::Body) {
        finish();
    } else if (!wants_more) {
        message_.closes = true;
        finish();
    } else if (missing_ == 0) {
        stage_ = Stage::ChunkEnd;
    }
}

void Http1Parser::finish() {
    stage_ = Stage::Done;
    if (reader_ != nullptr) {
        reader_->end();
    }
}

bool Http1Parser::finish_at_close() {
    if (stage_ != Stage::BodyUntilClose) {
        return false;
    }
    finish();
    return true;
}

// A line may end in a bare LF (RFC 9112, 2.2).
bool Http1Parser::take_line(std::string_view& bytes) {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    if (message_.line_bytes + line.size() > limits::header_bytes) {
        refuse(QObject::tr("The headers are larger than %1 KB.").arg(limits::header_bytes >> 10));
    } else if (stage_ == Stage::StartLine && !reads_request_ && !starts_as_http(trimmed(line))) {
        refuse(QObject::tr("The response starts with \"%1\", and not with HTTP/1.").arg(excerpt_of(line)));
    } else if (line.size() < bytes.size()) {
        bytes.remove_prefix(line.size() + 1);
        message_.line_bytes += line.size() + 1;
        read_line(line);
        return true;
    }
    return false;
}

void Http1Parser::read_line(std::string_view line) {
    const std::string_view content = trimmed(line);
    if (stage_ == Stage::ChunkSize) {
        read_chunk_size(content);
    } else if (stage_ == Stage::ChunkEnd) {
        stage_ = Stage::ChunkSize;
        if (!content.empty()) {
            refuse(QObject::tr("A chunk of the body is longer than its stated size."));
        }
    } else if (stage_ == Stage::StartLine) {
        if (!content.empty()) {
            stage_ = Stage::Headers;
            reads_request_ ? read_request_line(content) : read_status_line(content);
        }
    } else if (!line.empty() && line != "\r") {
        read_field(line);
    } else if (stage_ == Stage::Headers) {
        end_headers();
    } else {
        finish();
    }
}

void Http1Parser::read_request_line(std::string_view line) {
    is_head_ = line.starts_with("HEAD ");
    std::string_view rest = line;
    take_item(rest, ' ');
    target_ = take_item(rest, ' ');
    message_.keeps_alive = line.ends_with(" HTTP/1.1");
    if (!message_.keeps_alive && !line.ends_with(" HTTP/1.0")) {
        refuse(QObject::tr("The request does not start with a request line."));
    }
}

void Http1Parser::read_status_line(std::string_view line) {
    std::string_view rest = line;
    message_.keeps_alive = !take_item(rest, ' ').ends_with("/1.0");
    constexpr int lowest = 100;
    constexpr int highest = 999;
    std::from_chars(rest.data(), rest.data() + rest.size(), message_.status);
    if (message_.status < lowest || message_.status > highest) {
        message_.status = 0;
        refuse(QObject::tr("The status line \"%1\" has no status of three digits.").arg(excerpt_of(line)));
    } else if (reader_ != nullptr) {
        reader_->begin(message_.status, line);
    }
}

void Http1Parser::read_field(std::string_view line) {
    if (is_blank(line.front())) {
        // An obsolete line folding (RFC 9112, 5.2).
        if (reader_ != nullptr) {
            reader_->header({}, trimmed(line));
        }
        return;
    }
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) {
        return;
    }
    const std::string_view name = trimmed(line.substr(0, colon));
    std::string_view value = trimmed(line.substr(colon + 1));
    if (reader_ != nullptr && !name.empty()) {
        reader_->header(name, value);
    }
    if (is_word(name, "grpc-status")) {
        message_.grpc_status = grpc_status_of(value);

    } else if (stage_ == Stage::Trailers) {
        return;
    } else if (is_word(name, "Content-Length")) {
        read_length(value);
    } else if (is_word(name, "Transfer-Encoding")) {
        while (!value.empty()) {
            message_.is_chunked = is_word(take_item(value, ','), "chunked") || message_.is_chunked;
        }
    } else if (is_word(name, "Connection")) {
        while (!value.empty()) {
            const std::string_view option = take_item(value, ',');
            message_.keeps_alive = message_.keeps_alive || is_word(option, "keep-alive");
            message_.closes = message_.closes || is_word(option, "close");
        }
    }
}

void Http1Parser::read_length(std::string_view value) {
    do {
        const std::string_view digits = take_item(value, ',');
        const auto length = whole_number(digits, 10);
        if (!length) {
            refuse(
                QObject::tr("The Content-Length \"%1\" is not a number of bytes.").arg(excerpt_of(digits)));
        } else if (message_.length.value_or(*length) != *length) {
            refuse(
                QObject::tr("Content-Length is given as both %1 and %2.").arg(*message_.length).arg(*length));
        }
        message_.length = length;
    } while (!value.empty());
}

void Http1Parser::read_chunk_size(std::string_view line) {
    const auto size = whole_number(take_item(line, ';'), 16);
    missing_ = size.value_or(0);
    message_.line_bytes = 0;
    stage_ = missing_ > 0 ? Stage::Chunk : Stage::Trailers;
    if (!size) {
        refuse(QObject::tr("The body is declared as chunked, but a chunk does not start with its size."));
    }
}

// RFC 9112, 6.3.
void Http1Parser::end_headers() {
    const int status = message_.status;
    if (status / 100 == 1 && status != 101) {
        stage_ = Stage::StartLine;
        message_ = {};
    } else if (!reads_request_ && (is_head_ || status == 101 || status == 204 || status == 304)) {
        finish();
    } else if (message_.is_chunked) {
        stage_ = Stage::ChunkSize;
    } else if (message_.length || reads_request_) {
        missing_ = message_.length.value_or(0);
        stage_ = Stage::Body;
        if (missing_ == 0) {
            finish();
        }
    } else {
        missing_ = UINT64_MAX;
        stage_ = Stage::BodyUntilClose;
    }
}

void Http1Parser::refuse(QString fault) {
    stage_ = Stage::Failed;
    fault_ = std::move(fault);
}

} // namespace kneepoint
