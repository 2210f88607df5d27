#include "app/cli/target_options.h"

#include "app/cli/console.h"
#include "core/base/printable.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/plan/plan_texts.h"
#include "core/plan/reach.h"
#include "core/plan/template_syntax.h"
#include "core/plan/tree.h"
#include "core/plan/unused_keys.h"
#include "core/plan/validation.h"
#include "core/run/target.h"

namespace kneepoint {

const char* const profile_help =
    "Points of seconds:VU/s. 0:0,60:500,90:500 ramps for 60 s and holds for 30 s";

void TargetOptions::declare(Arguments& arguments) {
    arguments.required("TARGET", "", target_, "A URL, a plan file, or a stored run whose plan is used");
    declare_flags(arguments);
}

TargetOptions TargetOptions::for_target(const QString& target) const {
    TargetOptions options = *this;
    options.target_ = target;
    return options;
}

void TargetOptions::declare_flags(Arguments& arguments) {
    arguments.text("--method", "METHOD", method_, "GET, or POST where a URL is given a body");
    arguments.texts("--header", "'NAME: VALUE'", headers_,
                    "May be repeated. ${env:NAME} in a value is filled in");
    arguments.text("--body", "TEXT", body_, "The request's body");
    arguments.texts("--var", "NAME=VALUE", variables_, "Sets ${NAME}. May be repeated");
    arguments.text("--environment", "NAME", environment_, "One of the plan's environments");
    arguments.texts("--threshold", "'p99_ms < 200'", thresholds_,
                    "Adds to the plan's thresholds. May be repeated");
    arguments.flag("--follow-redirects", follow_redirects_, "Follow up to 10 redirects in each step");
    arguments.text("--proxy", "URL", proxy_, "An HTTP proxy. None is used unless it is named");
    arguments.number("--timeout", "SECONDS", timeout_s_, limits::min_timeout_s, limits::timeout_s,
                     "For each request, from its planned time (10)");
    arguments.integer("--retries", retries_, 0, limits::retries,
                      "Send a failed request again this often, as a real client would");
    arguments.integer("--threads", threads_, 1, limits::threads,
                      "Threads that send (as many as the load calls for)");
    arguments.integer("--max-connections", max_connections_, 1, limits::connections,
                      "The cap (peak rate × timeout, at least 10,000)");
    arguments.text("--think", "SECONDS", think_, "The pause after each response, as in 0.5 or 1-3");
    arguments.word("--http", {"1.1", "2"}, http_,
                   "HTTP/2 is agreed by ALPN over TLS, and assumed without (1.1)");
    arguments.word("--connections", {"shared", "per_vu"}, connections_,
                   "per_vu opens one for each VU, as a new visitor would (shared)");
    arguments.flag("--no-keep-alive", no_keep_alive_, "Open a connection for each request");
    arguments.texts("--resolve", "HOST=ADDRESS", resolve_,
                    "Use this address, or these with commas, in place of DNS. May be repeated");
    arguments.text("--cert-file", "FILE", cert_file_, "A PEM client certificate");
    arguments.text("--key-file", "FILE", key_file_, "Its key, unless that is in the same file");
    arguments.flag("--no-session-reuse", no_session_reuse_,
                   "Make a full TLS handshake on each new connection");
    arguments.text("--ca-file", "FILE", ca_file_, "Trust this PEM authority in place of the system's");
    arguments.flag("--allow-files", allow_files_,
                   "Let the plan send files from outside its folder or repository");
    arguments.flag("--insecure", insecure_, "Do not verify TLS certificates");
}

QString TargetOptions::file() const {
    return names_a_file(target_) ? target_ : QString();
}

Error TargetOptions::located(const Error& error) const {
    return file().isEmpty() || error.field.isEmpty() ? error : located_in(target_, error);
}

QString TargetOptions::name() const {
    return name_of_target(target_);
}

Result<> TargetOptions::apply_to(Request& request) const {
    if (request.protocol == Protocol::Message) {
        return {};
    }
    if (request.protocol == Protocol::Http) {
        request.method = method_.value_or(request.method).trimmed().toUpper();
    }
    request.retry.times = retries_.value_or(request.retry.times);
    if (body_ && request.protocol != Protocol::WebSocket) {
        request.body = TextBody{*body_};
    }
    std::vector<Header> given;
    for (const QString& line : headers_) {
        const auto header = parse_header(line);
        if (!header) {
            return bad_input("--header: " + header.error().message);
        }
        std::erase_if(request.headers, [&](const Header& old) { return old.is(qPrintable(header->name)); });
        request.auth = header->is("Authorization") ? Auth() : request.auth;
        given.push_back(*header);
    }
    request.headers.insert(request.headers.end(), given.begin(), given.end());
    return !think_ ? Result<>()
                   : parse_think(*think_).map([&](const Think& think) { request.think = think; });
}

Result<> TargetOptions::apply_connections(Plan& plan) const {
    plan.max_connections = max_connections_ ? max_connections_ : plan.max_connections;
    if (http_) {
        plan.http = *http_ == "2" ? HttpVersion::Http2 : HttpVersion::Http1;
    }
    plan.connection_per_vu = connections_ ? *connections_ == "per_vu" : plan.connection_per_vu;
    plan.keep_alive = plan.keep_alive && !no_keep_alive_;
    plan.follow_redirects = plan.follow_redirects || follow_redirects_;
    plan.proxy = proxy_.value_or(plan.proxy);
    plan.tls.insecure = plan.tls.insecure || insecure_;
    plan.tls.session_reuse = plan.tls.session_reuse && !no_session_reuse_;
    for (const auto& [given, path] : {std::pair(&ca_file_, &plan.tls.ca_file),
                                      {&cert_file_, &plan.tls.cert_file},
                                      {&key_file_, &plan.tls.key_file}}) {
        *path = *given ? QFileInfo(**given).absoluteFilePath() : *path;
    }
    Result<> added;
    for (const QString& entry : resolve_) {
        added = added ? add_resolve(plan, entry) : added;
    }
    return added;
}

Result<> TargetOptions::apply_values(Plan& plan) const {
    const auto thresholds = thresholds_from_flags(thresholds_);
    if (!thresholds) {
        return failure_of(thresholds);
    }
    plan.thresholds.insert(plan.thresholds.end(), thresholds->begin(), thresholds->end());
    return variables_from_flags(variables_).map([&](const NamedTexts& given) {
        for (const auto& variable : given) {
            std::erase_if(plan.variables, [&](const auto& old) { return old.name == variable.first; });
            for (Environment& environment : plan.environments) {
                std::erase_if(environment.variables,
                              [&](const auto& old) { return old.name == variable.first; });
            }
            plan.variables.push_back({variable.first, as_literal(variable.second)});
        }
    });
}

Result<Plan> TargetOptions::plan(bool gets_body, const std::function<Result<Plan>(Plan)>& finish) const {
    Result<Plan> plan = make_plan({{Request{.method = body_ || gets_body ? "POST" : "GET", .url = target_}}});
    if (names_a_file(target_)) {
        QStringList warnings;
        plan = load_plan_or_run(target_, &warnings);
        std::ranges::for_each(warnings, warn);
    }
    if (!plan) {
        return plan;
    }
    for (Node* step : load_requests(*plan)) {
        if (const auto applied = apply_to(step->request()); !applied) {
            return failure_of(applied);
        }
    }
    plan->environment = environment_.value_or(plan->environment);
    plan->timeout_s = timeout_s_.value_or(plan->timeout_s);
    plan->threads = threads_ ? threads_ : plan->threads;
    if (const auto applied = apply_connections(*plan).and_then([&] { return apply_values(*plan); });
        !applied) {
        return failure_of(applied);
    }
    link_nodes(*plan);
    if (const auto allowed = check_files(*plan); !allowed) {
        return failure_of(allowed);
    }
    if (const auto checked = check_settings(*plan); !checked) {
        return tl::unexpected(located(checked.error()));
    }
    plan = finish ? finish(std::move(*plan)) : plan;
    if (plan) {
        warn_of_unused(*plan);
    }
    return plan;
}

Result<> TargetOptions::check_files(const Plan& plan) const {
    constexpr qsizetype most_named = 20;
    QStringList files = allow_files_ ? QStringList() : files_needing_consent(plan, target_);
    if (files.isEmpty()) {
        return {};
    }
    for (QString& file : files) {
        file = "  " + printable(file);
    }
    if (files.size() > most_named) {
        files = files.first(most_named) << QObject::tr("  and %1 more").arg(files.size() - most_named);
    }
    return bad_input(QObject::tr("%1 would send files that are hidden, or lie outside its folder and its "
                                 "repository:\n%2\nIf the server may have them, add --allow-files.")
                         .arg(target_, files.join('\n')));
}

void TargetOptions::warn_of_unused(const Plan& plan) const {
    for (const QString& warning : unused_keys(plan)) {
        warn(file().isEmpty() ? warning : target_ + ": " + warning);
    }
    const std::vector<Placeholder> used = placeholders_in(plan);
    for (const auto& [name, value] : variables_from_flags(variables_).value_or(NamedTexts())) {
        if (std::ranges::count(used, name, &Placeholder::name) == 0) {
            warn(QObject::tr("--var %1 has no effect: the plan has no ${%1}.").arg(name));
        }
    }
}

Result<std::vector<Threshold>> thresholds_from_flags(const QStringList& texts) {
    std::vector<Threshold> thresholds;
    for (const QString& text : texts) {
        const auto threshold = parse_threshold(text);
        if (!threshold) {
            return bad_input("--threshold: " + threshold.error().message);
        }
        thresholds.push_back(*threshold);
    }
    return thresholds;
}

Result<NamedTexts> variables_from_flags(const QStringList& texts) {
    NamedTexts variables;
    for (const QString& text : texts) {
        if (text.indexOf('=') < 1) {
            return bad_input(QObject::tr("--var needs NAME=VALUE, as in --var base=http://localhost:8080."));
        }
        variables.emplace_back(text.section('=', 0, 0).trimmed(), text.section('=', 1));
    }
    return variables;
}

Result<Profile> profile_from_flag(const QString& text) {
    return parse_profile(text).map_error([](const Error& error) {
        return Error{error.kind, "--profile: " + error.message};
    });
}

Result<Profile> rate_profile_from_flag(const QString& text) {
    return profile_from_flag(text).and_then(
        [](const Profile& profile) { return check_has_load(profile).map([&] { return profile; }); });
}

} // namespace kneepoint
