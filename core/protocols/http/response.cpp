#include "core/protocols/http/response.h"

#include "core/base/reuse.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace kneepoint {
namespace {

std::atomic<qint64> claimed_by_responses = 0;

} // namespace

ResponseMemory& ResponseMemory::operator=(const ResponseMemory& other) {
    if (this != &other) {
        release();
    }
    return *this;
}

bool ResponseMemory::add(qint64 bytes) {
    // A small response costs no more than its connection, and so claims nothing from the shared count.
    constexpr qint64 step = 16 << 10;
    used_ += bytes;
    const qint64 more = used_ / step * step - claimed_;
    claimed_ += more;
    return more == 0 || (claimed_by_responses += more) <= limit_bytes;
}

void ResponseMemory::release() {
    used_ = 0;
    if (claimed_ > 0) {
        claimed_by_responses -= std::exchange(claimed_, 0);
    }
}

void Response::begin(int status, std::string_view line) {
    const bool is_example = status >= 400 && known_failures != nullptr && !known_failures->test(status);
    clear();
    room_ = keep == Keep::All ? body_limit : is_example ? example_limit : 0;
    is_kept_ = keep != Keep::Nothing || is_example;
    if (is_kept_) {
        status_line.append(QByteArrayView(line));
    }
}

void Response::clear() {
    server_timing.clear();
    if (std::exchange(is_kept_, false)) {
        status_line.resize(0);
        headers.clear();
        if (!body.isNull()) {
            SpareTexts<QByteArray>::give(std::exchange(body, {}));
        }
        body_size = 0;
        ran_out_of_memory = false;
        memory_ = {};
    }
}

bool Response::claim(std::size_t bytes) {
    if (!ran_out_of_memory && !memory_.add(static_cast<qint64>(bytes))) {
        ran_out_of_memory = true;
        body = {};
        memory_ = {};
    }
    return !ran_out_of_memory;
}

void Response::header(std::string_view name, std::string_view value) {
    constexpr std::size_t longest_timing = 8 << 10;
    if (is_word(name, "Server-Timing") && server_timing.size() + value.size() < longest_timing) {
        server_timing.append(value).push_back(',');
    }
    if (is_kept_ && claim(sizeof(Fields::Field) + name.size() + value.size())) {
        name.empty() ? headers.extend_last(value) : headers.add(name, value);
    }
}

bool Response::data(std::string_view bytes) {
    if (const std::string_view kept = bytes.substr(0, room_ - body.size());
        !kept.empty() && claim(kept.size())) {
        if (body.isNull()) {
            body = SpareTexts<QByteArray>::take();
        }
        body.append(QByteArrayView(kept));
    }
    body_size += is_kept_ ? std::ssize(bytes) : 0;
    return true;
}

std::optional<QByteArray> Response::first_header(std::string_view name) const {
    auto values = headers.values_of(name);
    return values.empty() ? std::nullopt : std::optional(QByteArrayView(values.front()).toByteArray());
}

int grpc_status_of(std::string_view value) {
    constexpr uint unknown = 2;
    constexpr uint last = 16;
    bool is_number = false;
    const uint code = QByteArrayView(value.data(), std::ssize(value)).toUInt(&is_number);
    return static_cast<int>(is_number && code <= last ? code : unknown);
}

} // namespace kneepoint
