#pragma once

#include "core/protocols/http/response.h"

#include <QString>

#include <tl/expected.hpp>

namespace kneepoint {

/// Why a body cannot be read.
struct BodyFault {
    /// The server sent a damaged body. Any other fault is a limit of ours.
    bool is_damaged = false;
    QString reason;
};

/// The body in UTF-8: unpacked from gzip, deflate, Brotli and zstd, and converted from its declared charset.
tl::expected<QByteArray, BodyFault> decoded_body(const Response& response);

} // namespace kneepoint
