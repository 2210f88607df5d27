#include "core/import/recorded_request.h"

#include "core/plan/template_syntax.h"

#include <QHash>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

Result<> set_recorded_url(Request& request, const QString& url) {
    static const QRegularExpression login(R"(^(?:\w+://)?+(([^/?#:@]*)(?::([^/?#]*))?@))");
    QString bare = url.trimmed();
    if (const auto match = login.match(bare); match.hasMatch()) {
        const auto decoded = [&](int group) {
            return as_literal(QUrl::fromPercentEncoding(match.captured(group).toUtf8()));
        };
        request.auth = {Auth::Kind::Basic, decoded(2), decoded(3)};
        bare.remove(match.capturedStart(1), match.capturedLength(1));
    }
    request.url = as_literal(bare);
    return parse_url(bare).map([](const QUrl&) {});
}

bool is_hop_by_hop(const Header& header) {
    static const QStringList of_one_connection{
        "connection", "content-length",      "expect",           "http2-settings",
        "keep-alive", "proxy-authorization", "proxy-connection", "te",
        "trailer",    "transfer-encoding",   "upgrade"};
    return of_one_connection.contains(header.name, Qt::CaseInsensitive);
}

void set_recorded_headers(Request& request, const std::vector<Header>& headers, QStringList& unsupported) {
    const QString authority = parse_url(request.url).value_or(QUrl()).authority();
    QHash<QString, std::size_t> places;
    for (const Header& given : headers) {
        const Header header{given.name.trimmed(), as_literal(given.value.trimmed())};
        const QString key = header.name.toLower();
        // Also leave out a Host that repeats the URL's: it would go stale when the URL is changed.
        if (key.startsWith(':') || is_hop_by_hop(header) ||
            (key == "host" && header.value.compare(authority, Qt::CaseInsensitive) == 0)) {
            continue;
        }
        if (const auto checked = check_header(header); !checked) {
            unsupported << QObject::tr("A header is left out. %1").arg(checked.error().message);
        } else if (places.contains(key)) {
            request.headers[places[key]].value += (key == "cookie" ? "; " : ", ") + header.value;
        } else {
            places[key] = request.headers.size();
            request.headers.push_back(header);
        }
    }
}

QString short_label(const Request& request) {
    const QString path = parse_url(request.url).value_or(QUrl()).path();
    return verb_of(request) + ' ' + (path.isEmpty() ? "/" : path.left(80));
}

QString named_file(const QString& name, const QDir& folder, ImportedPlan& imported) {
    const QString path = QDir::cleanPath(folder.absoluteFilePath(name));
    imported.notes << QObject::tr("The plan reads the file %1 when it runs, and uses it as it is.").arg(path);
    return path;
}

bool may_change_things(std::string_view target) {
    constexpr std::array<std::string_view, 14> words{
        "logout", "log-out", "log_out", "logoff",      "signout", "sign-out", "sign_out",
        "delete", "remove",  "destroy", "unsubscribe", "purge",   "cancel",   "add-to-cart"};
    const std::size_t query = target.find('?');
    for (std::size_t at = target.find_first_of("/?&="); at != std::string_view::npos;
         at = target.find_first_of("/?&=", at + 1)) {
        const std::string_view before = target.substr(0, at);
        const std::string_view rest = target.substr(at + 1);
        // Most values in a query are searched for, and are not done.
        const bool is_command = target[at] == '=' ? before.ends_with("action") || before.ends_with("do")
                                                  : target[at] != '/' || at < query;
        const auto starts_rest = [&](std::string_view word) {
            const char next = rest.size() > word.size() ? rest[word.size()] : '/';
            return rest.size() >= word.size() && qstrnicmp(rest.data(), word.data(), word.size()) == 0 &&
                   (next < 'a' || next > 'z') && next != '-';
        };
        if (is_command && std::ranges::any_of(words, starts_rest)) {
            return true;
        }
    }
    return false;
}

bool has_asset_ending(std::string_view path) {
    constexpr std::array endings{"png",  "jpg",   "jpeg", "gif", "webp", "avif",   "svg",
                                 "ico",  "bmp",   "css",  "js",  "mjs",  "js.map", "css.map",
                                 "woff", "woff2", "ttf",  "otf", "eot"};
    return path.find('.', path.size() - std::min<std::size_t>(path.size(), 8)) != std::string_view::npos &&
           std::ranges::any_of(endings, [&](std::string_view ending) {
               const std::size_t start = path.size() - ending.size();
               return path.size() > ending.size() && path[start - 1] == '.' &&
                      qstrnicmp(path.data() + start, ending.data(), ending.size()) == 0;
           });
}

} // namespace kneepoint
