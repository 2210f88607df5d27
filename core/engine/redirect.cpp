#include "core/engine/redirect.h"

#include "core/base/http_status.h"

namespace kneepoint {

namespace {

void change_to_get(MessageParts& parts) {
    parts.method = "GET";
    parts.body = {};
    std::erase_if(parts.headers, [](const Header& header) {
        return header.name.startsWith("Content-", Qt::CaseInsensitive);
    });
}

void aim_at(MessageParts& parts, const QUrl& url, bool keeps_login = false) {
    if (!same_origin(url, parts.url.whole())) {
        std::erase_if(parts.headers, [&](const Header& header) {
            return keeps_login ? header.is("Host")
                               : !header.is("User-Agent") && !header.is("Content-Type") &&
                                     !header.name.startsWith("Accept", Qt::CaseInsensitive);
        });
    }
    parts.url = url;
}

} // namespace

std::optional<MessageParts> redirected(MessageParts parts, int status, const Response& response,
                                       RedirectRules rules) {
    const auto location = response.first_header("Location");
    if (!location || !is_redirect(status)) {
        return std::nullopt;
    }
    const QUrl next = parts.url.whole()
                          .resolved(url_from(QString::fromUtf8(*location)))
                          .adjusted(QUrl::RemoveFragment | QUrl::RemoveUserInfo);
    if (!next.isValid() || next.host().isEmpty() || (next.scheme() != "http" && next.scheme() != "https")) {
        return std::nullopt;
    }
    if (status <= 303 &&
        (status == 303 || rules.always_gets ? parts.method != "HEAD" : parts.method == "POST")) {
        change_to_get(parts);
    }
    aim_at(parts, next, rules.keeps_login);
    return parts;
}

MessageParts request_for_resource(MessageParts page, const QUrl& url) {
    // As in browsers, another origin learns only the page's origin.
    const QUrl own = page.url.whole();
    const QUrl referer = same_origin(url, own) ? own : own.resolved(QUrl("/"));
    change_to_get(page);
    aim_at(page, url.adjusted(QUrl::RemoveUserInfo));
    std::erase_if(page.headers,
                  [](const Header& header) { return header.is("Accept") || header.is("Referer"); });
    page.headers.push_back({"Referer", referer.toString(QUrl::FullyEncoded)});
    return page;
}

} // namespace kneepoint
