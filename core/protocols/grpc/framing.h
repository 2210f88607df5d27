#pragma once

#include "core/protocols/http/response.h"

#include <functional>

namespace kneepoint {

/// Adds a message behind its flag and its length.
void append_grpc_frame(std::string& bytes, std::string_view message);

/// Takes a call's messages out of bytes that arrive in any pieces.
class GrpcFrames {
public:
    static constexpr qsizetype message_limit = Response::body_limit;

    enum class Progress { NeedsMore, Enough, TooLarge, Compressed };

    /// `take` returns whether it wants more.
    Progress feed(std::string_view bytes, const std::function<bool(std::string_view message)>& take);
    bool is_within_message() const { return !unread_.empty(); }

private:
    std::string unread_;
    ResponseMemory memory_;
};

} // namespace kneepoint
