#include "core/import/curl_reader.h"

#include "core/import/curl_body.h"
#include "core/import/import_limits.h"
#include "core/import/recorded_request.h"
#include "core/import/shell_words.h"
#include "core/plan/limits.h"
#include "core/plan/text_template.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// The options that apply to the same URLs: a command's, up to any `--next`.
class Transfer {
public:
    Transfer(ImportedPlan& imported, const QDir& folder) : imported_(imported), folder_(folder) {}

    void take(const CurlOption& option) {
        if (!take_for_request(option) && !take_header(option) && !body_.take(option) &&
            !take_for_plan(option)) {
            imported_.unsupported
                << QObject::tr("The curl option %1 is not carried over.").arg(option.written.left(60));
        }
    }

    /// `chars` is the running total of characters in all requests, which is limited.
    Result<> add_requests(qint64& chars) {
        if (urls_.isEmpty()) {
            return bad_input(
                QObject::tr("A curl command has no URL. Give it one that starts with http:// or https://."));
        }
        settle_body();
        const std::vector<Header> headers = all_headers();
        const QString query = query_.join('&');
        qint64 size = body_.size() + query.size();
        for (const Header& header : headers) {
            size += header.name.size() + header.value.size();
        }
        chars += size * urls_.size();
        std::vector<Node>& steps = imported_.plan.scenarios.front().children;
        if (std::ssize(steps) + urls_.size() > limits::requests || chars > import_limits::expanded_chars) {
            return bad_input(
                QObject::tr("The commands make more than %1 requests, or %2 MB of them. Import fewer.")
                    .arg(limits::requests)
                    .arg(import_limits::expanded_chars >> 20));
        }
        for (const QString& url : urls_) {
            Request request = request_;
            if (auto set = set_recorded_url(request, whole_url(url, query)); !set) {
                return set;
            }
            request.auth = request_.auth.kind == Auth::Kind::None ? request.auth : request_.auth;
            // In curl an Authorization header overrides --user, but in a plan `auth` would override the
            // header.
            request.auth = has_header(headers, "Authorization") ? Auth() : request.auth;
            set_recorded_headers(request, headers, imported_.unsupported);
            steps.push_back({std::move(request)});
        }
        if (!proxy_user_.isEmpty() && !imported_.plan.proxy.isEmpty()) {
            imported_.plan.proxy = "http://" + QUrl::toPercentEncoding(proxy_user_, ":") + '@' +
                                   imported_.plan.proxy.section("://", -1).section('@', -1);
        }
        return {};
    }

private:
    bool take_for_request(const CurlOption& option) {
        const auto& [name, value, written] = option;
        if (name == "url") {
            urls_ << value;
        } else if (name == "request") {
            method_ = value.trimmed();
        } else if (name == "head") {
            is_head_ = true;
        } else if (name == "get") {
            data_in_query_ = true;
        } else if (name == "globoff") {
            has_globs_ = false;
        } else if (name == "url-query" && (value.startsWith('+') || url_encoded(value))) {
            query_ << (value.startsWith('+') ? value.mid(1) : *url_encoded(value));
        } else if (name == "location" || name == "location-trusted") {
            request_.follow_redirects = true;
        } else if (name == "user") {
            request_.auth = {Auth::Kind::Basic, as_literal(value.section(':', 0, 0)),
                             as_literal(value.section(':', 1))};
        } else if (name == "oauth2-bearer") {
            request_.auth = {Auth::Kind::Bearer, {}, as_literal(value)};
        } else {
            return false;
        }
        return true;
    }

    bool take_header(const CurlOption& option) {
        const auto& [name, value, written] = option;
        if (name == "header" && value.contains(':')) {
            const Header header{value.section(':', 0, 0).trimmed(),
                                value.mid(value.indexOf(':') + 1).trimmed()};
            if (!value.startsWith(':')) {
                // A header with no value only keeps curl from sending its default.
                (header.value.isEmpty() ? withheld_ : headers_).push_back(header);
            }
        } else if (name == "header" && value.endsWith(';')) {
            headers_.push_back({value.chopped(1), {}});
        } else if (name == "cookie" && value.contains('=')) {
            QString& cookies = implied_["Cookie"];
            cookies += (cookies.isEmpty() ? "" : "; ") + value;
        } else if (name == "user-agent") {
            implied_["User-Agent"] = value;
        } else if (name == "referer") {
            implied_["Referer"] = value.endsWith(";auto") ? value.chopped(5) : value;
        } else if (name == "range") {
            implied_["Range"] = "bytes=" + value;
        } else if (name == "compressed") {
            implied_["Accept-Encoding"] = "gzip, deflate";
        } else {
            return false;
        }
        return true;
    }

    bool take_for_plan(const CurlOption& option) {
        const auto& [name, value, written] = option;
        Plan& plan = imported_.plan;
        if (name == "insecure") {
            plan.tls.insecure = true;
            imported_.notes << QObject::tr(
                                   "As with %1, no certificate is checked, for any request of the plan.")
                                   .arg(written);
        } else if (name == "cacert" || name == "cert" || name == "key") {
            (name == "cacert" ? plan.tls.ca_file
             : name == "cert" ? plan.tls.cert_file
                              : plan.tls.key_file) =
                curl_file(name == "cert" ? value.section(':', 0, 0) : value, folder_, imported_);
            if (name == "cert" && value.contains(':')) {
                imported_.unsupported
                    << QObject::tr("The certificate's passphrase is left out. Give a key that needs none.");
            }
        } else if (name == "proxy" && (!value.contains("://") || value.startsWith("http://"))) {
            plan.proxy = as_literal(value);
        } else if (name == "proxy-user") {
            proxy_user_ = value;
        } else if (name == "http2" || name == "http2-prior-knowledge") {
            plan.http = HttpVersion::Http2;
        } else if (name == "max-time" && value.toDouble() >= limits::min_timeout_s) {
            plan.timeout_s = std::min(value.toDouble(), limits::timeout_s);
        } else {
            return name == "resolve" && add_resolve(plan, value.section(':', 0, 0) + '=' +
                                                              value.section(':', 2).remove('[').remove(']'));
        }
        return true;
    }

    void settle_body() {
        if (const auto data = data_in_query_ ? body_.take_as_query() : std::nullopt) {
            query_.prepend(*data);
        }
        if (auto* body = std::get_if<TextBody>(&request_.body)) {
            body->text = as_literal(body->text);
        }
        request_.method = !method_.isEmpty() ? method_.trimmed().toUpper()
                          : is_head_         ? "HEAD"
                                             : body_.method();
        implied_["Content-Type"] = body_.content_type();
        implied_["Accept"] = body_.is_json() ? body_.content_type() : QString();
    }

    std::vector<Header> all_headers() const {
        std::vector<Header> headers = headers_;
        for (const auto& [name, value] : implied_) {
            if (!value.isEmpty() && !has_header(headers_, qPrintable(name)) &&
                !has_header(withheld_, qPrintable(name))) {
                headers.push_back({name, value});
            }
        }
        return headers;
    }

    QString whole_url(QString url, const QString& query) {
        static const QRegularExpression glob(R"((?<!\\)(\[\w++-\w++(:\d++)?\]|\{[^{},]*+,[^{}]*+\}))");
        static const QRegularExpression escaped_glob(R"(\\([\[\]{}]))");
        if (has_globs_) {
            if (const auto match = glob.match(url); match.hasMatch()) {
                imported_.unsupported
                    << QObject::tr("The pattern %1 in a URL is kept as text, and makes one request.")
                           .arg(match.captured().left(60));
            }
            url.replace(escaped_glob, "\\1");
        }
        url = url.left(url.indexOf('#'));
        url += url.endsWith('/') ? body_.upload_name() : QString();
        return query.isEmpty() ? url : url + (url.contains('?') ? '&' : '?') + query;
    }

    ImportedPlan& imported_;
    const QDir& folder_;
    Request request_;
    CurlBody body_{request_, imported_, folder_};
    QStringList urls_;
    QStringList query_;
    QString method_;
    QString proxy_user_;
    std::vector<Header> headers_;
    std::vector<Header> withheld_;
    /// Headers that other options imply. An explicit header of the same name wins.
    std::map<QString, QString> implied_;
    bool has_globs_ = true;
    bool data_in_query_ = false;
    bool is_head_ = false;
};

Result<> read_command(const QStringList& words, const QDir& folder, ImportedPlan& imported, qint64& chars) {
    if (!is_curl_command(words.first() + " url")) {
        imported.unsupported << QObject::tr("The command %1 is not curl, and is left out.")
                                    .arg(words.first().section('=', 0, 0).left(40));
        return {};
    }
    return read_curl_options(words.mid(1)).and_then([&](const std::vector<CurlOption>& options) {
        std::optional<Transfer> transfer(std::in_place, imported, folder);
        for (const CurlOption& option : options) {
            if (option.name != "next") {
                transfer->take(option);
            } else if (auto added = transfer->add_requests(chars); !added) {
                return added;
            } else {
                transfer.emplace(imported, folder);
            }
        }
        return transfer->add_requests(chars);
    });
}

} // namespace

Result<ImportedPlan> read_curl(const QString& text, const QDir& folder) {
    if (text.size() > import_limits::curl_letters) {
        return bad_input(QObject::tr("The command is longer than %1 MB. Put its body in a file, and send "
                                     "that with --data-binary @FILE.")
                             .arg(import_limits::curl_letters >> 20));
    }
    const auto shell = split_shell_text(text);
    if (!shell) {
        return failure_of(shell);
    }
    ImportedPlan imported;
    qint64 chars = 0;
    for (const QStringList& words : shell->commands) {
        if (const auto read = read_command(words, folder, imported, chars); !read) {
            return failure_of(read);
        }
    }
    if (imported.plan.scenarios.front().children.empty()) {
        return bad_input(QObject::tr("This is not a curl command. Start it with curl."));
    }
    if (shell->has_expansion) {
        imported.unsupported << QObject::tr(
            "Shell variables and commands, such as $TOKEN, are kept as text. In "
            "the plan, write ${env:TOKEN} for an environment value.");
    }
    if (shell->has_bytes) {
        imported.unsupported << QObject::tr(
            "Bytes that are not UTF-8 are lost. To send them, use a file as the body.");
    }
    return imported;
}

} // namespace kneepoint
