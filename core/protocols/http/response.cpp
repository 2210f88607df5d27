#include "core/protocols/http/response.h"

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

bool Response::begin(int status) {
    const bool is_example = status >= 400 && known_failures != nullptr && !known_failures->test(status);
    clear();
    room = keep == Keep::All ? body_limit : is_example ? example_limit : 0;
    return keep != Keep::Nothing || is_example;
}

void Response::clear() {
    server_timing.clear();
    if (!status_line.isEmpty()) {
        *this = {keep, known_failures};
    }
}

bool Response::claim(std::size_t bytes) {
    if (!ran_out_of_memory && !memory.add(static_cast<qint64>(bytes))) {
        ran_out_of_memory = true;
        body = {};
        memory = {};
    }
    return !ran_out_of_memory;
}

void Response::add_header(std::string_view name, std::string_view value) {
    if (claim(sizeof(headers.first()) + name.size() + value.size())) {
        headers.emplace_back(QByteArray(name.data(), std::ssize(name)),
                             QByteArray(value.data(), std::ssize(value)));
    }
}

void Response::extend_header(std::string_view value) {
    if (!headers.isEmpty() && claim(value.size())) {
        headers.last().second.append(' ').append(value.data(), std::ssize(value));
    }
}

void Response::add_body(std::string_view bytes) {
    if (const std::string_view kept = bytes.substr(0, room - body.size()); claim(kept.size())) {
        body.append(kept.data(), std::ssize(kept));
    }
    body_size += std::ssize(bytes);
}

void Response::add_server_timing(std::string_view value) {
    constexpr std::size_t longest = 8 << 10;
    if (server_timing.size() + value.size() < longest) {
        server_timing.append(value).push_back(',');
    }
}

std::optional<QByteArray> Response::header(QByteArrayView name) const {
    const auto found = std::ranges::find_if(
        headers, [&](const auto& each) { return each.first.compare(name, Qt::CaseInsensitive) == 0; });
    return found == headers.end() ? std::nullopt : std::optional(found->second);
}

int grpc_status_of(std::string_view value) {
    constexpr uint unknown = 2;
    constexpr uint last = 16;
    bool is_number = false;
    const uint code = QByteArrayView(value.data(), std::ssize(value)).toUInt(&is_number);
    return static_cast<int>(is_number && code <= last ? code : unknown);
}

} // namespace kneepoint
