#include "core/import/jmx/jmx_request.h"

#include "core/import/jmx/jmx_expression.h"
#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

/// JMeter compares URLs with their default ports written out.
QString with_port(const QString& url) {
    static const QRegularExpression portless(R"(^(https?)://[^/:?]+(?=[/?]))");
    const auto origin = portless.match(url);
    return origin.hasMatch() ? origin.captured() + (origin.captured(1) == "https" ? ":443" : ":80") +
                                   url.mid(origin.capturedEnd())
                             : url;
}

class RequestReader {
public:
    RequestReader(const Element& sampler, const Elements& scope, const QDir& folder, Values& values)
        : sampler_(sampler), scope_(scope), folder_(folder), values_(values), report_(values.report()) {
        std::ranges::copy_if(scope, std::back_inserter(sources_),
                             [](const Element* each) { return each->type == "ConfigTestElement"; });
        for (const Element* source : sources_) {
            for (const Property& argument : (*source)["HTTPsampler.Arguments"]["Arguments.arguments"].items) {
                if (report_.spend(16) && argument["HTTPArgument.enabled"].text != "false") {
                    arguments_.push_back(&argument);
                }
            }
        }
    }

    Request read() {
        request_.method = fixed(property("method")).trimmed().toUpper();
        request_.method = request_.method.isEmpty() ? "GET" : request_.method;
        if (is_set("follow_redirects") || is_set("auto_redirects")) {
            request_.follow_redirects = true;
        }
        request_.redirects_with_get = is_set("follow_redirects") && !is_set("auto_redirects") &&
                                      !QStringList{"GET", "HEAD", "POST"}.contains(request_.method);
        read_charset();
        read_timeout(setting("response_timeout"));
        read_url();
        for (const Element* element : scope_) {
            read_headers(*element);
            read_cookies(*element);
            read_login(*element);
            read_timeout((*element)["InterruptTimer.timeout"].text);
        }
        read_arguments_and_files();
        if (!is_set("use_keepalive")) {
            add_header(sampler_, {"Connection", "close"});
        }
        if (!setting("ipSource").trimmed().isEmpty()) {
            report_.unsupported(sampler_, QObject::tr("Its source address is left out."));
        }
        if (values_.number(sampler_, setting("connect_timeout"), 0) != 0) {
            report_.note(
                sampler_,
                QObject::tr("Its connect timeout is left out. One timeout covers the whole request."));
        }
        if (is_set("image_parser")) {
            read_resources();
        }
        return request_;
    }

    void read_proxy(Plan& plan) {
        if (values_.plain(sampler_, setting("proxyHost")) == "") {
            return;
        }
        const QString login = setting("proxyUser").isEmpty()
                                  ? QString()
                                  : encoded("proxyUser") + ':' + encoded("proxyPass") + '@';
        const QString proxy = "http://" + login + text("proxyHost") +
                              (setting("proxyPort").isEmpty() ? "" : ':' + text("proxyPort"));
        if (plan.proxy.isEmpty()) {
            plan.proxy = proxy;
            report_.note(sampler_, QObject::tr("Its proxy is used for every request of the plan."));
        } else if (plan.proxy != proxy) {
            report_.unsupported(sampler_,
                                QObject::tr("A plan has one proxy, so this sampler's is left out."));
        }
    }

private:
    /// The sampler's own property, or else that of the nearest HTTP Request Defaults that set it.
    const Property& property(const char* key) const {
        const QString name = QString("HTTPSampler.") + key;
        const auto source = std::ranges::find_if(
            sources_, [&](const Element* each) { return !(*each)[name].text.isEmpty(); });
        return (source == sources_.end() ? sampler_ : **source)[name];
    }

    const QString& setting(const char* key) const { return property(key).text; }
    bool is_set(const char* key) { return values_.flag(sampler_, property(key)); }
    QString text(const char* key) { return values_.text(sampler_, setting(key), Place::Origin).trimmed(); }
    QString encoded(const char* key) {
        return values_.text(sampler_, setting(key), Place::Query).replace('+', "%20");
    }
    QString text_at(const QString& raw, Place place) {
        return values_.text(sampler_, raw, place, request_.charset);
    }

    void read_charset() {
        const QString name = fixed(property("contentEncoding")).trimmed();
        if (!check_charset(name)) {
            report_.unsupported(sampler_,
                                QObject::tr("Its content encoding is not known, so UTF-8 is used."));
        } else if (!QStringList{"utf-8", "utf8"}.contains(name.toLower())) {
            request_.charset = name;
        }
    }

    void read_timeout(const QString& raw) {
        const auto timeout_ms = values_.number(sampler_, raw, 0);
        if (!timeout_ms) {
            report_.unsupported(sampler_,
                                QObject::tr("Its timeout is not known before the run, so the plan's holds."));
        } else if (*timeout_ms / 1e3 >= limits::min_timeout_s) {
            request_.timeout_s = std::min(*timeout_ms / 1e3, request_.timeout_s.value_or(limits::timeout_s));
        }
    }

    void read_resources() {
        const auto whole = [&](const char* key) {
            const QString pattern = fixed(property(key));
            return pattern.isEmpty() ? pattern : "^(?:" + pattern + ")$";
        };
        const double pool = values_.number(sampler_, setting("concurrentPool")).value_or(6);
        request_.resources = {whole("embedded_url_re"), whole("embedded_url_exclude_re"),
                              is_set("concurrentDwn") ? static_cast<int>(std::clamp(pool, 1.0, 100.0)) : 1,
                              std::ranges::count(scope_, QString("CacheManager"), &Element::type) > 0};
        report_.note(sampler_,
                     QObject::tr("Its embedded resources come only from the plan's own servers, unless its "
                                 "pattern names others. What they load in turn is not fetched."));
    }

    /// The server of the first URL that the variable at the start of `raw` holds. Without one, a plan takes
    /// the server of the request before.
    QString first_origin(const QString& raw) const {
        static const QRegularExpression origin(R"(^https?://[^/?#]+)");
        const QString name = variable_name(pieces_of(raw).front().text);
        return as_literal(origin.match(values_.first_value(name).value_or("")).captured());
    }

    void read_url() {
        static const QRegularExpression scheme("^https?://", QRegularExpression::CaseInsensitiveOption);
        const QString raw = setting("path").trimmed();
        const QString shown = values_.shown(sampler_, raw);
        const bool starts_unknown = shown.startsWith(unknown_mark);
        const QString host = values_.shown(sampler_, setting("domain")).trimmed();
        is_whole_url_ = shown.contains(scheme) || (starts_unknown && host.isEmpty());
        if (is_whole_url_) {
            // The origin ends at the first slash after the scheme's two.
            static const QRegularExpression origin(
                R"(^(?:\$\{[^{}]*\}|\w)+://(?:\$\{[^{}]*\}|[^/?$])*(?=[/?]))");
            const qsizetype end = origin.match(raw).capturedLength();
            request_.url =
                (starts_unknown && end == 0 ? first_origin(raw) : text_at(raw.left(end), Place::Origin)) +
                text_at(raw.mid(end), Place::Path);
        } else {
            const QString protocol = values_.shown(sampler_, setting("protocol")).trimmed().toLower();
            const QString port = text("port");
            const bool has_port =
                !QStringList{"", "0"}.contains(values_.shown(sampler_, setting("port")).trimmed()) &&
                port != (protocol == "https" ? "443" : "80");
            request_.url = (protocol.isEmpty() ? "http" : text("protocol")) + "://" + text("domain") +
                           (has_port ? ':' + port : "") +
                           (shown.startsWith('/') || starts_unknown ? "" : "/") + text_at(raw, Place::Path);
        }
        if (starts_unknown && !request_.url.contains("env:")) {
            report_.note(
                sampler_,
                QObject::tr("Its path starts with a value that is found during the run. If that is a "
                            "URL on another server, the request fails unsent."));
        }
        url_ = values_.filled(request_.url);
    }

    /// The first header of a name wins, which is the one from the nearest scope.
    void add_header(const Element& source, const Header& header) {
        const QString key = header.name.toLower();
        if (key.isEmpty() || key == "content-length" || header_names_.contains(key)) {
            return;
        }
        header_names_.insert(key);
        if (const auto checked = check_header(header)) {
            request_.headers.push_back(header);
        } else {
            report_.unsupported(source, QObject::tr("A header is left out. %1").arg(checked.error().message));
        }
    }

    void read_headers(const Element& manager) {
        // Within one manager, JMeter sends every header of a name.
        std::vector<Header> joined;
        QHash<QString, std::size_t> places;
        for (const Property& item : manager["HeaderManager.headers"].items) {
            const QString name = fixed(item["Header.name"]).trimmed();
            const Place place = name.toLower() == "cookie" ? Place::Raw : Place::Verbatim;
            const QString value = values_.text(manager, item["Header.value"].text, place).trimmed();
            if (places.contains(name.toLower())) {
                Header& first = joined[places[name.toLower()]];
                first.value += (first.is("Cookie") ? "; " : ", ") + value;
            } else {
                places[name.toLower()] = joined.size();
                joined.push_back({name, value});
            }
        }
        for (const Header& header : joined) {
            add_header(manager, header);
        }
    }

    void read_cookies(const Element& manager) {
        QStringList pairs;
        for (const Property& cookie : manager["CookieManager.cookies"].items) {
            const QUrl url(url_.left(2000));
            const QString domain =
                values_.plain(manager, cookie["Cookie.domain"].text).value_or("").trimmed().toLower();
            if (('.' + url.host()).endsWith(domain.startsWith('.') ? domain : '.' + domain) &&
                url.path().startsWith(cookie["Cookie.path"].text)) {
                pairs << values_.text(manager, cookie.name + '=' + cookie["Cookie.value"].text, Place::Raw);
            }
        }
        if (!pairs.isEmpty()) {
            add_header(manager, {"Cookie", pairs.join("; ")});
        }
    }

    void read_login(const Element& manager) {
        for (const Property& login : manager["AuthManager.auth_list"].items) {
            const auto base = values_.plain(manager, login["Authorization.url"].text);
            const QString& mechanism = login["Authorization.mechanism"].text;
            if (!base || !(mechanism.isEmpty() || mechanism.startsWith("BASIC"))) {
                report_.unsupported(manager,
                                    QObject::tr("Only Basic logins for a fixed URL are carried over."));
            } else if (request_.auth.kind == Auth::Kind::None &&
                       with_port(url_).startsWith(with_port(base->trimmed()))) {
                request_.auth = {
                    Auth::Kind::Basic,
                    values_.text(manager, login["Authorization.username"].text, Place::Verbatim),
                    values_.text(manager, login["Authorization.password"].text, Place::Verbatim)};
            }
        }
    }

    QString path_of(const Property& file) {
        const auto path = values_.plain(sampler_, file["File.path"].text);
        if (!path) {
            report_.unsupported(
                sampler_, QObject::tr("The name of its file is found during the run. Choose one file."));
        }
        return QDir::cleanPath(folder_.absoluteFilePath(path.value_or(file["File.path"].text)));
    }

    void read_arguments_and_files() {
        std::vector<const Property*> files;
        for (const Property& file : sampler_["HTTPsampler.Files"]["HTTPFileArgs.files"].items) {
            if (report_.spend(16) && !file["File.path"].text.isEmpty()) {
                files.push_back(&file);
            }
        }
        const bool is_raw = values_.flag(sampler_, sampler_["HTTPSampler.postBodyRaw"]) ||
                            std::ranges::all_of(arguments_, [](const Property* each) {
                                return (*each)["Argument.name"].text.isEmpty();
                            });
        if (!is_raw && QStringList{"GET", "DELETE", "OPTIONS", "HEAD"}.contains(request_.method)) {
            read_query();
        } else if (takes_body(request_) && files.size() == 1 &&
                   (*files[0])["File.paramname"].text.isEmpty()) {
            request_.body = FileBody{path_of(*files[0])};
            if (const QString& type = (*files[0])["File.mimetype"].text; !type.isEmpty()) {
                add_header(sampler_, {"Content-Type", values_.text(sampler_, type, Place::Verbatim)});
            }
        } else if (takes_body(request_) && (!files.empty() || (!is_raw && is_set("DO_MULTIPART_POST")))) {
            request_.body = multipart_of(files);
        } else if (is_raw) {
            for (const Property* argument : arguments_) {
                std::get<TextBody>(request_.body).text +=
                    text_at((*argument)["Argument.value"].text, Place::Raw);
            }
        } else {
            request_.body = form();
        }
    }

    QString fixed(const Property& property) {
        const auto text = values_.plain(sampler_, property.text);
        if (!text) {
            report_.unsupported(
                sampler_, QObject::tr("A method, an encoding, a pattern or a name of a header or a part "
                                      "cannot change during the run. Write it out in the plan."));
        }
        return text.value_or(property.text);
    }

    void read_query() {
        if (is_whole_url_ || request_.method == "HEAD") {
            report_.note(
                sampler_,
                QObject::tr("Its parameters are left out, as JMeter leaves them out of a HEAD request "
                            "or a path that is a whole URL."));
            return;
        }
        QChar mark = request_.url.contains('?') ? '&' : '?';
        for (const Property* argument : arguments_) {
            const Place place =
                values_.flag(sampler_, (*argument)["HTTPArgument.always_encode"]) ? Place::Query : Place::Raw;
            const QString name = text_at((*argument)["Argument.name"].text.trimmed(), place);
            const QString value = text_at((*argument)["Argument.value"].text, place);
            if (!name.isEmpty()) {
                const bool is_bare =
                    value.isEmpty() && (*argument)["HTTPArgument.use_equals"].text == "false";
                request_.url += std::exchange(mark, '&') + name + (is_bare ? "" : "=") + value;
            }
        }
    }

    /// JMeter sends no argument that has no name.
    std::vector<const Property*> named_arguments() const {
        std::vector<const Property*> named = arguments_;
        std::erase_if(named,
                      [](const Property* each) { return (*each)["Argument.name"].text.trimmed().isEmpty(); });
        return named;
    }

    RequestBody form() {
        FormBody form;
        for (const Property* argument : named_arguments()) {
            const Place place = values_.flag(sampler_, (*argument)["HTTPArgument.always_encode"])
                                    ? Place::Verbatim
                                    : Place::EncodedForm;
            const QString name = text_at((*argument)["Argument.name"].text.trimmed(), place);
            form.fields.emplace_back(name, text_at((*argument)["Argument.value"].text, place));
        }
        return form.fields.empty() ? RequestBody() : form;
    }

    RequestBody multipart_of(const std::vector<const Property*>& files) {
        MultipartBody form;
        for (const Property* argument : named_arguments()) {
            form.parts.push_back({fixed((*argument)["Argument.name"]),
                                  text_at((*argument)["Argument.value"].text, Place::Raw),
                                  {},
                                  fixed((*argument)["HTTPArgument.content_type"])});
        }
        for (const Property* file : files) {
            form.parts.push_back(
                {fixed((*file)["File.paramname"]), {}, path_of(*file), fixed((*file)["File.mimetype"])});
        }
        return form.parts.empty() ? RequestBody() : form;
    }

    const Element& sampler_;
    const Elements& scope_;
    const QDir& folder_;
    Values& values_;
    Report& report_;
    /// The sampler, and then its defaults.
    Elements sources_{&sampler_};
    std::vector<const Property*> arguments_;
    Request request_;
    /// The URL with the values of the plan's variables filled in.
    QString url_;
    bool is_whole_url_ = false;
    QSet<QString> header_names_;
};

} // namespace

Request request_of(const Element& sampler, const Elements& scope, const QDir& folder, Values& values,
                   Plan& plan) {
    RequestReader reader(sampler, scope, folder, values);
    reader.read_proxy(plan);
    return reader.read();
}

} // namespace kneepoint::jmx
