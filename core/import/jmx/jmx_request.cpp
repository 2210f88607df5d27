#include "core/import/jmx/jmx_request.h"

#include "core/plan/limits.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint::jmx {
namespace {

class RequestReader {
public:
    RequestReader(const Element& sampler, const InScope& scope, const QDir& folder, Values& values)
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
        request_.method = values_.plain(sampler_, setting("method")).value_or("?").trimmed().toUpper();
        request_.method = request_.method.isEmpty() ? "GET" : request_.method;
        if (is_set("follow_redirects") || is_set("auto_redirects")) {
            request_.follow_redirects = true;
        }
        read_url();
        for (const Element* element : scope_) {
            read_headers(*element);
            read_cookies(*element);
            read_login(*element);
        }
        read_arguments_and_files();
        if (!is_set("use_keepalive")) {
            add_header(sampler_, {"Connection", "close"});
        }
        if (is_set("image_parser")) {
            report_.unsupported(
                sampler_,
                QObject::tr("Its embedded resources are not fetched. Add those that matter as steps."));
        }
        return request_;
    }

    void read_for_plan(Plan& plan) {
        if (const double timeout_s = values_.number(sampler_, setting("response_timeout")).value_or(0) / 1e3;
            timeout_s >= limits::min_timeout_s) {
            plan.timeout_s = std::max(plan.timeout_s, std::min(timeout_s, limits::timeout_s));
        }
        if (setting("proxyHost").isEmpty()) {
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
    QString text(const char* key) { return values_.text(sampler_, setting(key), Place::Verbatim).trimmed(); }
    QString encoded(const char* key) {
        return values_.text(sampler_, setting(key), Place::Query).replace('+', "%20");
    }

    void read_url() {
        static const QRegularExpression scheme("^https?://", QRegularExpression::CaseInsensitiveOption);
        const QString path = values_.text(sampler_, setting("path").trimmed(), Place::Path);
        const QString shown_path = values_.shown(path);
        is_whole_url_ = shown_path.contains(scheme) || path.startsWith("${env:");
        if (is_whole_url_) {
            request_.url = path;
        } else {
            const QString protocol = values_.shown(text("protocol")).isEmpty() ? "http" : text("protocol");
            const QString port = text("port");
            const bool has_port =
                !values_.shown(port).isEmpty() && port != "0" && port != (protocol == "https" ? "443" : "80");
            const QString origin = protocol + "://" + text("domain") + (has_port ? ':' + port : "");
            request_.url = origin + (path.startsWith('/') ? "" : "/") + path;
            if (shown_path.startsWith("${") || values_.shown(origin).remove("${env:").contains("${")) {
                report_.unsupported(
                    sampler_,
                    QObject::tr("A value that is found during the run gives its host or its whole path. In a "
                                "plan, such a value fills only one part of a path. Write out the rest."));
            }
        }
        url_ = values_.shown(request_.url);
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
            const QString name =
                values_.plain(manager, item["Header.name"].text).value_or(item["Header.name"].text).trimmed();
            const QString value = values_.text(manager, item["Header.value"].text, Place::Verbatim).trimmed();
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
                pairs << values_.text(manager, cookie.name + '=' + cookie["Cookie.value"].text,
                                      Place::Verbatim);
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
            } else if (request_.auth.kind == Auth::Kind::None && url_.startsWith(base->trimmed())) {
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
                    values_.text(sampler_, (*argument)["Argument.value"].text, Place::Raw);
            }
        } else {
            request_.body = form();
        }
    }

    QString fixed(const Property& property) {
        return values_.plain(sampler_, property.text).value_or(property.text);
    }

    void read_query() {
        if (is_whole_url_ || request_.method == "HEAD") {
            report_.unsupported(
                sampler_,
                QObject::tr("Its parameters are left out, as JMeter leaves them out of a HEAD request "
                            "or a path that is a whole URL."));
            return;
        }
        QChar mark = request_.url.contains('?') ? '&' : '?';
        for (const Property* argument : arguments_) {
            const Place place =
                values_.flag(sampler_, (*argument)["HTTPArgument.always_encode"]) ? Place::Query : Place::Raw;
            const QString name = values_.text(sampler_, (*argument)["Argument.name"].text.trimmed(), place);
            const QString value = values_.text(sampler_, (*argument)["Argument.value"].text, place);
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
            const QString name = values_.text(sampler_, (*argument)["Argument.name"].text.trimmed(), place);
            form.fields.emplace_back(name, values_.text(sampler_, (*argument)["Argument.value"].text, place));
        }
        return form.fields.empty() ? RequestBody() : form;
    }

    RequestBody multipart_of(const std::vector<const Property*>& files) {
        MultipartBody form;
        for (const Property* argument : named_arguments()) {
            form.parts.push_back({fixed((*argument)["Argument.name"]),
                                  values_.text(sampler_, (*argument)["Argument.value"].text, Place::Verbatim),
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
    const InScope& scope_;
    const QDir& folder_;
    Values& values_;
    Report& report_;
    /// The sampler, and then its defaults.
    InScope sources_{&sampler_};
    std::vector<const Property*> arguments_;
    Request request_;
    /// The URL with the values of the plan's variables filled in.
    QString url_;
    bool is_whole_url_ = false;
    QSet<QString> header_names_;
};

} // namespace

Request request_of(const Element& sampler, const InScope& scope, const QDir& folder, Values& values,
                   Plan& plan) {
    RequestReader reader(sampler, scope, folder, values);
    reader.read_for_plan(plan);
    return reader.read();
}

} // namespace kneepoint::jmx
