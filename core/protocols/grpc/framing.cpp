#include "core/protocols/grpc/framing.h"

#include <QtEndian>

namespace kneepoint {
namespace {

constexpr std::size_t prefix_bytes = 5;

} // namespace

void append_grpc_frame(std::string& bytes, std::string_view message) {
    std::array<char, prefix_bytes> prefix{};
    qToBigEndian(static_cast<quint32>(message.size()), &prefix[1]);
    bytes.append(prefix.data(), prefix.size()).append(message);
}

GrpcFrames::Progress GrpcFrames::feed(std::string_view bytes,
                                      const std::function<bool(std::string_view)>& take) {
    const bool is_held = !unread_.empty();
    if (is_held && !memory_.add(std::ssize(bytes))) {
        return Progress::TooLarge;
    }
    std::string_view rest = is_held ? unread_.append(bytes) : bytes;
    while (rest.size() >= prefix_bytes) {
        const std::size_t size = qFromBigEndian<quint32>(&rest[1]);
        if (rest[0] != 0 || size > message_limit) {
            return rest[0] != 0 ? Progress::Compressed : Progress::TooLarge;
        }
        if (rest.size() < prefix_bytes + size) {
            break;
        }
        if (!take(rest.substr(prefix_bytes, size))) {
            return Progress::Enough;
        }
        rest.remove_prefix(prefix_bytes + size);
    }
    if (!is_held || rest.size() < unread_.size()) {
        unread_ = std::string(rest);
        memory_ = {};
    }
    return Progress::NeedsMore;
}

} // namespace kneepoint
