#pragma once

#include <QUrl>

#include <string>

namespace kneepoint {

/// A request's URL, with the parts that go on the wire ready as bytes. `QUrl` allocates for each of them.
class RequestUrl {
public:
    RequestUrl() = default;
    RequestUrl(const QUrl& url);

    QUrl whole() const;
    bool is_secure() const { return origin_.starts_with("https"); }
    /// The scheme and the authority, as a proxy needs them.
    const std::string& origin() const { return origin_; }
    /// In ASCII, with no port.
    const std::string& host() const { return host_; }
    /// The host, and any port that is not the usual one.
    const std::string& authority() const { return authority_; }
    /// The path and the query.
    const std::string& target() const { return target_; }
    /// Empties the target, for the caller to write another that is encoded already.
    std::string& rewrite_target();

private:
    QUrl url_;
    std::string origin_;
    std::string host_;
    std::string authority_;
    std::string target_;
    bool is_rewritten_ = false;
};

} // namespace kneepoint
