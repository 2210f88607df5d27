#include "core/protocols/http/request_url.h"

#include "core/plan/request.h"

namespace kneepoint {

RequestUrl::RequestUrl(const QUrl& url)
    : url_(url), origin_(url.toEncoded(QUrl::RemovePath | QUrl::RemoveQuery).toStdString()),
      host_(url.host(QUrl::FullyEncoded).toStdString()),
      authority_((url.port() == default_port_of(url) ? url.adjusted(QUrl::RemovePort) : url)
                     .authority(QUrl::FullyEncoded)
                     .toStdString()),
      // Resolving against itself removes "." and ".." from the path, as a browser does.
      target_(url.resolved(url).toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority).toStdString()) {
    if (!target_.starts_with('/')) {
        target_.insert(0, "/");
    }
}

QUrl RequestUrl::whole() const {
    return is_rewritten_ ? QUrl::fromEncoded(QByteArray::fromStdString(origin_ + target_)) : url_;
}

std::string& RequestUrl::rewrite_target() {
    is_rewritten_ = true;
    target_.clear();
    return target_;
}

} // namespace kneepoint
