#pragma once

namespace kneepoint {

constexpr int http_switching_protocols = 101;

constexpr bool is_redirect(int status) {
    return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

} // namespace kneepoint
