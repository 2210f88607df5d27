#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

#include <optional>
#include <vector>

namespace kneepoint {

struct Cookie {
    std::string name;
    std::string value;
    /// In ASCII.
    std::string domain;
    std::string path;
    /// Subdomains do not get it.
    bool is_host_only = true;
    bool is_secure = false;
    /// Milliseconds since 1970.
    qint64 expires = INT64_MAX;

    /// Whether setting one replaces the other.
    bool is_same_as(const Cookie& other) const {
        return name == other.name && domain == other.domain && path == other.path;
    }
    bool operator==(const Cookie&) const = default;
};

/// One VU's cookies, by RFC 6265. As in curl, a request's `Host` header names its site, and localhost counts
/// as secure.
class CookieJar {
public:
    bool is_empty() const { return cookies_.empty(); }
    /// Takes the cookies of `other` in place of its own, whose buffers it uses again.
    void start_from(const CookieJar& other);
    const std::vector<Cookie>& all() const { return cookies_; }

    void take_from(const Response& response, const MessageParts& request);
    /// Sets the request's `cookies`. Those that the request presets stay in it, until the
    /// server replaces or deletes them.
    void add_to(MessageParts& request) const;
    /// Swaps the cookies that came from `old` for those of `fresh`, and keeps the ones that have been set
    /// since.
    void renew(const CookieJar& old, const CookieJar& fresh);

private:
    void store(const Cookie& cookie);
    void append(const Cookie& cookie);

    /// Longer paths first, then the older ones. An expired cookie stays, since it hides a preset one.
    std::vector<Cookie> cookies_;
    std::vector<Cookie> spare_;
};

} // namespace kneepoint
