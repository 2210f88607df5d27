#include "core/http/http1_request.h"

namespace kneepoint {

QByteArray http1_head_start(const QString& method, const QUrl& url, const std::vector<Header>& headers) {
    // Resolving against itself removes "." and ".." from the path, as a browser does.
    QByteArray target = url.resolved(url).toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority);
    if (!target.startsWith('/')) {
        target.prepend('/');
    }
    const bool default_port = url.port() == (url.scheme() == "https" ? 443 : 80);
    const QString host = (default_port ? url.adjusted(QUrl::RemovePort) : url).authority(QUrl::FullyEncoded);

    QByteArray bytes = method.toLatin1() + ' ' + target + " HTTP/1.1\r\n";
    const auto append = [&](const QString& name, const QString& value) {
        bytes += name.toLatin1() + ": " + value.toUtf8() + "\r\n";
    };
    const auto append_unless_given = [&](const char* name, const QString& value) {
        if (std::ranges::none_of(headers, [&](const Header& header) { return header.is(name); })) {
            append(name, value);
        }
    };
    append_unless_given("Host", host);
    append_unless_given("User-Agent", "Kneepoint/" KNEEPOINT_VERSION);
    append_unless_given("Accept", "*/*");
    for (const Header& header : headers) {
        if (!header.is("Content-Length")) {
            append(header.name, header.value);
        }
    }
    return bytes;
}

QByteArray http1_head_end(qint64 body_bytes) {
    return "Content-Length: " + QByteArray::number(body_bytes) + "\r\n\r\n";
}

QByteArray http1_request(const QString& method, const QUrl& url, const std::vector<Header>& headers,
                         const QByteArray& body) {
    // RFC 9110, 8.6: methods that give a body a meaning state its length even where it is empty.
    const bool states_length = !body.isEmpty() || method == "POST" || method == "PUT" || method == "PATCH";
    return http1_head_start(method, url, headers) + (states_length ? http1_head_end(body.size()) : "\r\n") +
           body;
}

} // namespace kneepoint
