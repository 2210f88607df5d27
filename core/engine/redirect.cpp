#include "core/engine/redirect.h"

#include "core/base/http_status.h"

namespace kneepoint {

std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response) {
    const auto location = response.header("Location");
    if (!location || !is_redirect(status)) {
        return std::nullopt;
    }
    const QUrl next = parts.url.resolved(url_from(QString::fromUtf8(*location)))
                          .adjusted(QUrl::RemoveFragment | QUrl::RemoveUserInfo);
    if (!next.isValid() || next.host().isEmpty() || (next.scheme() != "http" && next.scheme() != "https")) {
        return std::nullopt;
    }
    if (status == 303 ? parts.method != "HEAD" : status < 303 && parts.method == "POST") {
        parts.method = "GET";
        parts.body = {};
        std::erase_if(parts.headers, [](const Header& header) {
            return header.name.startsWith("Content-", Qt::CaseInsensitive);
        });
    }
    const auto origin = [](const QUrl& url) { return std::tuple(url.scheme(), url.host(), port_of(url)); };
    if (origin(next) != origin(parts.url)) {
        std::erase_if(parts.headers, [](const Header& header) {
            return !header.is("User-Agent") && !header.is("Content-Type") &&
                   !header.name.startsWith("Accept", Qt::CaseInsensitive);
        });
    }
    parts.url = next;
    return parts;
}

} // namespace kneepoint
