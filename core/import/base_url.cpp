#include "core/import/base_url.h"

#include "core/plan/limits.h"
#include "core/plan/tree.h"

#include <QHostAddress>
#include <QNetworkCookie>
#include <QNetworkCookieJar>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// Fills in the variables before the URL's path, which may bring a part of that path with them.
QString with_origin_written_out(QString url, const Value& variables) {
    static const QRegularExpression next(R"(^(?:[^/?#]*?://)?[^/?#]*?\K\$\{(?:raw:)?([^{}]+)\})");
    constexpr int most_turns = 20;
    for (int turn = 0; turn < most_turns && url.size() < limits::header_bytes; ++turn) {
        const auto match = next.match(url);
        const Value& value = variables[match.captured(1).trimmed()];
        if (!match.hasMatch() || value.is_null() || value.text().startsWith("$${")) {
            break;
        }
        url.replace(match.capturedStart(), match.capturedLength(), value.text());
    }
    return url;
}

} // namespace

QString origin_text(const QUrl& url) {
    QUrl origin =
        url.adjusted(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
    origin.setPort(port_of(url) == default_port_of(url) ? -1 : url.port());
    return origin.toString(QUrl::FullyEncoded);
}

QString site_of(const QString& host) {
    for (int labels = 2; labels <= std::min<qsizetype>(host.count('.'), 10) && QHostAddress(host).isNull();
         ++labels) {
        QNetworkCookie cookie("a", "b");
        cookie.setDomain('.' + host.section('.', -labels));
        if (QNetworkCookieJar().setCookiesFromUrl({cookie}, QUrl("http://" + host))) {
            return host.section('.', -labels);
        }
    }
    return host;
}

Result<QString> read_base(const QString& typed) {
    if (typed.trimmed().isEmpty() || has_placeholders(typed)) {
        return typed.trimmed();
    }
    return parse_url(typed).and_then([](const QUrl& url) -> Result<QString> {
        if (url.hasQuery() || !url.userInfo().isEmpty()) {
            return bad_input(
                QObject::tr("The base has no query and no login. Write it as in http://localhost:8080."));
        }
        return origin_text(url) + url.path(QUrl::FullyEncoded).remove(QRegularExpression("/+$"));
    });
}

void replace_origin(QString& text, const QString& origin, const QString& replacement) {
    const QString encoded = QUrl::toPercentEncoding(origin);
    if (text.contains(origin) || text.contains(encoded)) {
        text.replace(QRegularExpression(
                         QString(R"((?:%1|%2)(?![\w.:-]|%3A))")
                             .arg(QRegularExpression::escape(origin), QRegularExpression::escape(encoded))),
                     replacement);
    }
}

void aim_at_base(const QString& base, ImportedPlan& imported) {
    if (base.isEmpty()) {
        return;
    }
    struct Aim {
        Request* request;
        QString origin;
        QString rest;
        QString site;
    };
    Plan& plan = imported.plan;
    const Value variables(variables_of(plan));
    std::vector<Aim> aims;
    QHash<QString, int> counts;
    QString busiest;
    visit_nodes(plan, [&](Node& node) {
        const QString url =
            node.is_request() ? with_origin_written_out(node.request().url.trimmed(), variables) : "";
        if (const QString origin = origin_of({.url = url}); !origin.isEmpty()) {
            const QString site =
                parse_url(origin).map([](const QUrl& each) { return site_of(each.host()); }).value_or(origin);
            aims.push_back({&node.request(), origin, url.mid(origin.size()), site});
            busiest = ++counts[site] > counts.value(busiest) ? site : busiest;
        }
    });
    for (const Aim& aim : aims) {
        if (aim.site != busiest) {
            imported.notes << QObject::tr(
                                  "Requests to %1 still go there, since that is another site than %2.")
                                  .arg(aim.site.left(100), busiest.left(100));
            continue;
        }
        const QString old = origin_of(*aim.request);
        aim.request->url = reference_to(base_variable) + aim.rest;
        for (Header& header : aim.request->headers) {
            if (header.is("Origin") || header.is("Referer")) {
                replace_origin(header.value, aim.origin, reference_to(base_variable));
                replace_origin(header.value, old, reference_to(base_variable));
            }
        }
    }
    std::erase_if(plan.resolve, [&](const auto& entry) { return site_of(entry.first) == busiest; });
    for (Environment& each : plan.environments) {
        std::erase_if(each.variables,
                      [](const Value::Member& variable) { return variable.name == base_variable; });
    }
    set_variable(plan.variables, base_variable, base);
    if (!imported.missing.isEmpty()) {
        imported.missing = missing_values(plan);
    }
}

} // namespace kneepoint
