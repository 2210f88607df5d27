#include "core/import/curl/curl_reader.h"

#include "core/import/curl/curl_body.h"
#include "core/import/curl/shell_script.h"
#include "core/import/import_limits.h"
#include "core/import/recorded_request.h"
#include "core/plan/limits.h"
#include "core/plan/plan_texts.h"
#include "core/plan/text_template.h"
#include "core/plan/tree.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// What carries over from one transfer to the next.
struct EarlierTransfers {
    /// The characters in all requests, which are limited.
    qint64 chars = 0;
    /// The first transfer's options that became settings of the whole plan, with their values.
    std::optional<std::map<QString, QString>> settings;
};

/// The options that apply to the same URLs: a command's, up to any `--next`.
class Transfer {
public:
    Transfer(ImportedPlan& imported, const QDir& folder) : imported_(imported), folder_(folder) {}

    void take(const CurlOption& option) {
        if (take_for_plan(option)) {
            settings_[option.name] += option.value;
        } else if (!take_for_request(option) && !take_header(option) && !body_.take(option)) {
            imported_.unsupported
                << QObject::tr("The curl option %1 is not carried over.").arg(option.written.left(60));
        }
    }

    Result<> add_requests(EarlierTransfers& earlier) {
        qint64& chars = earlier.chars;
        if (urls_.isEmpty()) {
            return bad_input(
                QObject::tr("A curl command has no URL. Give it one that starts with http:// or https://."));
        }
        settle_body();
        settle_version();
        list_differences(earlier);
        list_headers_sent_anyway();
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
            if (auto set = set_recorded_url(request, whole_url(url, query));
                !set && !has_environment_mark(origin_of(request))) {
                return set;
            }
            request.auth = request_.auth.kind == Auth::Kind::None ? request.auth : request_.auth;
            // In curl an Authorization header overrides --user, but in a plan `auth` would override the
            // header.
            request.auth = has_header(headers, "Authorization") || has_header(withheld_, "Authorization")
                               ? Auth()
                               : request.auth;
            set_recorded_headers(request, headers, imported_.unsupported);
            add_connection_headers(request);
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
        } else if (name == "http1.1" || name == "http2" || name == "http2-prior-knowledge") {
            version_ = name;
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
            request_.redirects_with_login = request_.redirects_with_login || name == "location-trusted";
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
            if (is_sent_by_default(headers_.back())) {
                imported_.unsupported << QObject::tr("The header %1 cannot be sent empty, and is left out.")
                                             .arg(headers_.back().name);
            }
        } else if (name == "cookie" && value.contains('=')) {
            QString& cookies = implied_["Cookie"];
            cookies += (cookies.isEmpty() ? "" : "; ") + value;
        } else if (name == "user-agent") {
            implied_["User-Agent"] = value;
            if (value.isEmpty()) {
                withheld_.push_back({"User-Agent"});
            }
        } else if (name == "referer") {
            implied_["Referer"] = value.endsWith(";auto") ? value.chopped(5) : value;
            if (value.endsWith(";auto")) {
                imported_.unsupported
                    << QObject::tr(
                           "The \";auto\" of %1 is not carried over: a redirect does not change the Referer.")
                           .arg(written);
            }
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
                named_file(name == "cert" ? value.section(':', 0, 0) : value, folder_, imported_);
            if (name == "cert" && value.contains(':')) {
                imported_.unsupported
                    << QObject::tr("The certificate's passphrase is left out. Give a key that needs none.");
            }
        } else if (name == "proxy" && (!value.contains("://") || value.startsWith("http://"))) {
            plan.proxy = as_literal(value);
        } else if (name == "proxy-user") {
            proxy_user_ = value;
        } else if (name == "max-time" && value.toDouble() >= limits::min_timeout_s) {
            plan.timeout_s = std::min(value.toDouble(), limits::timeout_s);
        } else {
            return name == "resolve" && add_resolve(plan, value.section(':', 0, 0) + '=' +
                                                              value.section(':', 2).remove('[').remove(']'));
        }
        return true;
    }

    void settle_version() {
        const bool is_tls = std::ranges::all_of(
            urls_, [](const QString& url) { return url.startsWith("https:", Qt::CaseInsensitive); });
        if (version_ == "http2" && !is_tls) {
            imported_.notes << QObject::tr(
                "Without TLS, --http2 only offers an upgrade, which few servers take, so HTTP/1.1 is used. "
                "For HTTP/2, import it with --http2-prior-knowledge.");
        } else if (version_.startsWith("http2")) {
            imported_.plan.http = HttpVersion::Http2;
            settings_["http2"] = {};
        }
    }

    /// curl applies these options to one command, and a plan to all its steps.
    void list_differences(EarlierTransfers& earlier) {
        if (!earlier.settings) {
            earlier.settings = settings_;
        }
        std::map<QString, QString> differing;
        std::ranges::set_symmetric_difference(settings_, *earlier.settings,
                                              std::inserter(differing, differing.end()));
        for (const auto& [name, value] : differing) {
            const QString sentence = QObject::tr("The commands differ in --%1, but a plan has one setting "
                                                 "for all its steps. The last one given holds.")
                                         .arg(name);
            if (name != "resolve" && !imported_.unsupported.contains(sentence)) {
                imported_.unsupported << sentence;
            }
        }
    }

    /// In a command, unlike a recording, someone may have asked for these on purpose.
    void add_connection_headers(Request& request) {
        for (const Header& header : headers_) {
            const auto says = [&](const char* value) {
                return header.value.compare(QLatin1String(value), Qt::CaseInsensitive) == 0;
            };
            const bool is_implied =
                header.is("Content-Length") || says("keep-alive") || (header.is("TE") && says("trailers"));
            if (header.is("Connection") && says("close")) {
                if (!has_header(request.headers, "Connection")) {
                    request.headers.push_back(header);
                }
            } else if (is_hop_by_hop(header) && !is_implied) {
                imported_.unsupported << QObject::tr("The header %1 is not carried over.").arg(header.name);
            }
        }
    }

    void list_headers_sent_anyway() {
        for (const Header& header : withheld_) {
            if (header.is("Host") ||
                (header.is("Content-Type") && !std::holds_alternative<TextBody>(request_.body))) {
                imported_.unsupported << QObject::tr("The header %1 cannot be left out.").arg(header.name);
            }
        }
    }

    static bool is_sent_by_default(const Header& header) {
        return header.is("User-Agent") || header.is("Accept");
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
        // In a plan too, an empty value withholds a default header.
        for (const Header& header : withheld_) {
            if (is_sent_by_default(header) && !has_header(headers, qPrintable(header.name))) {
                headers.push_back(header);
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
    /// The last option that chose a version of HTTP.
    QString version_;
    std::map<QString, QString> settings_;
    std::vector<Header> headers_;
    std::vector<Header> withheld_;
    /// Headers that other options imply. An explicit header of the same name wins.
    std::map<QString, QString> implied_;
    bool has_globs_ = true;
    bool data_in_query_ = false;
    bool is_head_ = false;
};

/// Gives a data option that reads the standard input what the shell would.
CurlOption with_input(CurlOption option, const ShellCommand& command) {
    const bool strips_lines = option.name == "data" || option.name == "data-ascii";
    if (option.value != "@-" || !(strips_lines || option.name == "data-binary" || option.name == "json")) {
        return option;
    }
    if (command.input) {
        option.name = option.name == "json" ? "json" : "data-raw";
        option.value = strips_lines ? QString(*command.input).remove('\n').remove('\r') : *command.input;
    } else if (!command.input_file.isEmpty()) {
        option.value = '@' + command.input_file;
    }
    return option;
}

void write_environment_values(ImportedPlan& imported) {
    for (Node* step : load_requests(imported.plan)) {
        // A value that is the whole body has been encoded by whoever set it.
        auto* body = std::get_if<TextBody>(&step->request().body);
        if (body != nullptr && !body->text.isEmpty() &&
            with_environment_values(body->text, "%1").contains(QRegularExpression(R"(^\w+$)"))) {
            body->text = with_environment_values(body->text, "${raw:env:%1}");
        }
    }
    visit_texts(imported.plan, [](QString& text) { text = with_environment_values(text, "${env:%1}"); });
    visit_paths(imported.plan, [&](QString& path) {
        if (has_environment_mark(path)) {
            path = with_environment_values(path, "$%1");
            imported.unsupported
                << QObject::tr("A file's name cannot come from the environment. Correct %1.").arg(path);
        }
    });
    for (QStringList* sentences : {&imported.unsupported, &imported.notes}) {
        for (QString& sentence : *sentences) {
            sentence = with_environment_values(sentence, "$%1");
        }
    }
}

Result<> read_command(const ShellCommand& command, const QDir& folder, ImportedPlan& imported,
                      EarlierTransfers& earlier) {
    const QStringList& words = command.words;
    if (!is_curl_command(words.first() + " url")) {
        imported.unsupported << QObject::tr("The command %1 is not curl, and is left out.")
                                    .arg(words.first().section('=', 0, 0).left(40));
        return {};
    }
    return read_curl_options(words.mid(1)).and_then([&](const std::vector<CurlOption>& options) {
        std::optional<Transfer> transfer(std::in_place, imported, folder);
        for (const CurlOption& option : options) {
            if (option.name != "next") {
                transfer->take(with_input(option, command));
            } else if (auto added = transfer->add_requests(earlier); !added) {
                return added;
            } else {
                transfer.emplace(imported, folder);
            }
        }
        return transfer->add_requests(earlier);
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
    EarlierTransfers earlier;
    for (const ShellCommand& command : shell->commands) {
        if (const auto read = read_command(command, folder, imported, earlier); !read) {
            return failure_of(read);
        }
    }
    if (imported.plan.scenarios.front().children.empty()) {
        return bad_input(QObject::tr("This is not a curl command. Start it with curl."));
    }
    write_environment_values(imported);
    if (shell->has_substitution) {
        imported.unsupported << QObject::tr(
            "Shell commands, such as $(date), are not run, and are kept as text. A "
            "variable that one sets becomes an environment value.");
    }
    if (shell->has_bytes) {
        imported.unsupported << QObject::tr(
            "Bytes that are not UTF-8 are lost. To send them, use a file as the body.");
    }
    return imported;
}

} // namespace kneepoint
