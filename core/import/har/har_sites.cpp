#include "core/import/har/har_sites.h"

#include "core/import/base_url.h"

#include <QJsonArray>
#include <QObject>
#include <QRegularExpression>
#include <QSet>
#include <QUrlQuery>

#include <ranges>

namespace kneepoint::har {
namespace {

/// The query, and the body if that is a form.
QUrlQuery parameters_of(const Entry& entry) {
    const QJsonValue data = entry.request("postData");
    QUrlQuery all(entry.url.query() + '&' +
                  (data["mimeType"].toString().contains("urlencoded") ? data["text"].toString() : QString()));
    for (const Header& field : headers_in(data["params"])) {
        all.addQueryItem(field.name, field.value);
    }
    return all;
}

/// As OAuth, OpenID Connect, SAML, WS-Federation and CAS do, on behalf of another origin.
bool asks_for_sign_in(const Entry& entry) {
    const QUrlQuery given = parameters_of(entry);
    const bool is_cas = entry.url.path().endsWith("/login") && given.hasQueryItem("service");
    const QUrl client(given.queryItemValue(is_cas ? "service" : "redirect_uri", QUrl::FullyDecoded));
    if (!client.host().isEmpty()) {
        return (is_cas || given.hasQueryItem("response_type") || given.hasQueryItem("grant_type")) &&
               !same_origin(client, entry.url);
    }
    return given.hasQueryItem("SAMLRequest") || given.hasQueryItem("wtrealm");
}

bool brings_sign_in_back(const Entry& entry) {
    const QUrlQuery given = parameters_of(entry);
    return (given.hasQueryItem("code") &&
            (given.hasQueryItem("state") || given.hasQueryItem("session_state"))) ||
           std::ranges::any_of(std::array{"SAMLResponse", "id_token", "ticket", "wresult"},
                               [&](const char* name) { return given.hasQueryItem(name); });
}

bool carries_password(const Entry& entry) {
    static const QRegularExpression field(R"((passw(or)?d|pwd)\w*(\]|%5D)?("\s*:|=))",
                                          QRegularExpression::CaseInsensitiveOption);
    return entry.begun.method == "POST" && (entry.request("postData")["text"].toString().contains(field) ||
                                            parameters_of(entry).toString().contains(field));
}

QSet<QString> identity_providers(const std::vector<Entry>& entries) {
    QSet<QString> providers;
    QSet<QString> visited;
    QString page;
    bool got_password = false;
    for (const Entry& entry : entries) {
        const QString origin = origin_text(entry.url);
        if (asks_for_sign_in(entry)) {
            providers << origin;
        }
        if (entry.is_navigation && origin != page) {
            // Some sites use HTTPS only for their own sign-in.
            const bool is_own_host =
                QUrl(page).host() == entry.url.host() && QUrl(page).scheme() != entry.url.scheme();
            const bool returns_signed_in = got_password && visited.contains(origin) && !is_own_host;
            if (!page.isEmpty() && !providers.contains(origin) &&
                (brings_sign_in_back(entry) || returns_signed_in)) {
                providers << page;
            }
            visited << (page = origin);
            got_password = false;
        }
        got_password = got_password || (origin == page && page != origin_text(entries.front().url) &&
                                        carries_password(entry));
    }
    return providers;
}

QString list_of_hosts(const std::vector<ImportedHost>& hosts,
                      const std::function<bool(const ImportedHost&)>& is_wanted) {
    QStringList names;
    for (const ImportedHost& host : hosts) {
        if (host.requests > 0 && is_wanted(host)) {
            names << host.name;
        }
    }
    return names.mid(0, 20).join(", ") + (names.size() > 20 ? ", …" : "");
}

} // namespace

void mark_single_sign_on(std::vector<Entry>& entries) {
    const QSet<QString> providers = identity_providers(entries);
    Entry* last_page = nullptr;
    for (Entry& entry : entries) {
        entry.is_at_identity_provider = providers.contains(origin_text(entry.url));
        if (!entry.is_navigation) {
            continue;
        }
        if (last_page != nullptr && last_page->is_at_identity_provider != entry.is_at_identity_provider) {
            Entry& own = entry.is_at_identity_provider ? *last_page : entry;
            own.is_handover =
                own.is_handover || own.redirects() || (&own == &entry && brings_sign_in_back(own));
        }
        last_page = &entry;
    }
    // A chain of redirects that leads to a handover is one too, and so is trading the provider's code for a
    // session.
    for (bool leads_away = false; Entry & entry : std::views::reverse(entries)) {
        if (entry.is_navigation) {
            leads_away = entry.is_at_identity_provider || (leads_away && entry.redirects());
            entry.is_handover = entry.is_handover || (leads_away && !entry.is_at_identity_provider);
        } else if (!providers.isEmpty() && !entry.is_at_identity_provider && brings_sign_in_back(entry)) {
            entry.is_handover = true;
        }
    }
}

QUrl tested_origin(const std::vector<Entry>& entries) {
    QHash<QString, int> counts;
    QSet<QString> serving;
    QUrl busiest;
    for (const Entry& entry : entries) {
        if (!entry.is_at_identity_provider) {
            const int count = counts[origin_text(entry.url)] += entry.is_asset ? 1 : 1000;
            busiest = count > counts.value(origin_text(busiest)) ? entry.url : busiest;
            serving << (entry.status / 100 == 2 && !entry.is_asset ? origin_text(entry.url) : QString());
        }
    }
    // An origin that only redirects, as a short link does, is not the application.
    const auto first = std::ranges::find_if(entries, [&](const Entry& each) {
        return each.is_navigation && serving.contains(origin_text(each.url));
    });
    return {origin_text(first != entries.end() ? first->url : busiest)};
}

Result<std::vector<const Entry*>> of_chosen_hosts(const std::vector<Entry>& entries,
                                                  const ImportOptions& options, ImportedPlan& imported) {
    const QString own_host = tested_origin(entries).host();
    const QString site = site_of(own_host);
    const auto name_of = [&](const Entry& entry) {
        const bool shares_host = entry.is_at_identity_provider && entry.url.host() == own_host;
        return entry.url.host() + (shares_host ? ':' + QString::number(port_of(entry.url)) : QString());
    };
    QHash<QString, std::size_t> places;
    std::vector<ImportedHost>& hosts = imported.hosts;
    for (const Entry& entry : entries) {
        const QString name = name_of(entry);
        if (!places.contains(name)) {
            places[name] = hosts.size();
            const bool is_own = !entry.is_at_identity_provider && (name == site || name.endsWith('.' + site));
            hosts.push_back({name, 0, is_own && options.hosts.isEmpty(), entry.is_at_identity_provider});
        }
        hosts[places[name]].requests += options.keep_assets || !entry.is_asset ? 1 : 0;
    }
    for (const QString& wanted : options.hosts) {
        const QString name = places.contains(wanted) ? wanted : parse_url(wanted).value_or(QUrl()).host();
        if (!places.contains(name)) {
            return bad_input(
                QObject::tr("No request goes to %1. Choose among: %2.")
                    .arg(wanted.left(100), list_of_hosts(hosts, [](const ImportedHost&) { return true; })));
        }
        hosts[places[name]].chosen = true;
    }
    if (const QString others = list_of_hosts(
            hosts, [](const ImportedHost& each) { return !each.chosen && !each.is_identity_provider; });
        !others.isEmpty()) {
        imported.notes << QObject::tr("Requests to other hosts are left out: %1.").arg(others);
    }
    if (const QString providers = list_of_hosts(
            hosts, [](const ImportedHost& each) { return !each.chosen && each.is_identity_provider; });
        !providers.isEmpty()) {
        imported.unsupported << QObject::tr("Single sign-on at %1 is left out, so that it gets no load. The "
                                            "plan uses the recorded session, if "
                                            "the recording has it. Choose that host too, and each user signs "
                                            "in once, before the load.")
                                    .arg(providers);
    }
    std::vector<const Entry*> chosen;
    for (const Entry& entry : entries) {
        if (hosts[places[name_of(entry)]].chosen) {
            chosen.push_back(&entry);
        }
    }
    return chosen;
}

} // namespace kneepoint::har
