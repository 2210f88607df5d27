#include "core/import/access_log/set_aside.h"

#include "core/base/http_status.h"
#include "core/base/utf8.h"
#include "core/import/recorded_request.h"
#include "core/plan/secret_finder.h"

#include <QObject>

namespace kneepoint::access_log {
namespace {

/// Whether `test` holds for any of the parts between the separators.
bool any_part(std::string_view text, char separator, const auto& test) {
    for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
        end = text.find(separator);
        if (test(text.substr(0, end))) {
            return true;
        }
    }
    return false;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view each) {
        return each.size() == word.size() && qstrnicmp(each.data(), word.data(), word.size()) == 0;
    });
}

bool is_health_check(std::string_view path, std::string_view agent) {
    constexpr std::array probes{"kube-probe/",   "ELB-HealthChecker", "GoogleHC/", "Prometheus/",
                                "Consul Health", "Blackbox Exporter", "Pingdom"};
    const bool is_near_root = std::ranges::count(path, '/') <= 3;
    return (is_near_root &&
            is_among(path.substr(path.rfind('/') + 1),
                     {"health", "healthz", "healthcheck", "health-check", "health_check", "_health", "livez",
                      "readyz", "liveness", "readiness", "nginx_status", "server-status"})) ||
           is_among(path,
                    {"/ping", "/metrics", "/ready", "/up", "/health/", "/health/live", "/health/ready"}) ||
           std::ranges::any_of(probes, [&](std::string_view each) { return agent.starts_with(each); });
}

/// As in /reset-password/TOKEN.
bool has_token_in(std::string_view path) {
    constexpr std::size_t shortest_token = 16;
    bool is_announced = false;
    return any_part(path, '/', [&](std::string_view segment) {
        const bool is_token = is_announced && segment.size() >= shortest_token &&
                              segment.find_first_of("0123456789") != std::string_view::npos;
        is_announced = std::ranges::any_of(
            std::array{"reset", "verif", "confirm", "activat", "invit", "magic", "token", "password"},
            [&](std::string_view word) { return segment.find(word) != std::string_view::npos; });
        return is_token;
    });
}

} // namespace

QString SetAside::name_of(Reason reason) {
    return std::array{QObject::tr("Other hosts"),       QObject::tr("Refused or not found"),
                      QObject::tr("Health checks"),     QObject::tr("With a credential"),
                      QObject::tr("May change things"), QObject::tr("WebSocket handshakes"),
                      QObject::tr("Redirects")}
        .at(reason);
}

QString SetAside::explanation_of(Reason reason) {
    return std::array{QObject::tr("requests to other hosts than the chosen or the busiest one"),
                      QObject::tr("requests that got a 4xx, as scanners' do"),
                      QObject::tr("health checks"),
                      QObject::tr("URLs that hold somebody's credential"),
                      QObject::tr("URLs with a word such as logout or delete"),
                      QObject::tr("WebSocket handshakes"),
                      QString()}
        .at(reason);
}

std::string SetAside::plain_host(std::string_view host) {
    std::string plain = QByteArrayView(host).toByteArray().toLower().toStdString();
    return plain.starts_with("www.") ? plain.substr(4) : plain;
}

bool SetAside::has_credential(std::string_view query) {
    constexpr std::size_t most_remembered = 10'000;
    constexpr std::size_t long_value = 8;
    return any_part(query, '&', [&](std::string_view pair) {
        const std::string_view name = pair.substr(0, pair.find('='));
        if (name.size() + 1 >= pair.size() || name.size() > 60) {
            return false;
        }
        // The value may be a URL to return to, with a query of its own.
        if (const std::string_view value = pair.substr(name.size() + 1);
            value.find("%3") != std::string_view::npos) {
            const std::string inner = QByteArray::fromPercentEncoding(QByteArrayView(value).toByteArray())
                                          .replace('?', '&')
                                          .toStdString();
            if (inner.size() < value.size() && has_credential(inner)) {
                return true;
            }
        }
        auto known = secret_from_.find(name);
        if (known == secret_from_.end()) {
            if (secret_from_.size() == most_remembered) {
                secret_from_.clear();
            }
            const QString text = text_from(name);
            // A page's token is only a place in a list.
            const bool is_place =
                text.contains("page", Qt::CaseInsensitive) || text.contains("next", Qt::CaseInsensitive);
            known = secret_from_
                        .emplace(name, is_place                                    ? 0
                                       : is_secret(text, u"x")                     ? 1
                                       : is_secret(text, QString(long_value, 'x')) ? long_value
                                                                                   : 0)
                        .first;
        }
        return known->second > 0 && pair.size() - name.size() > known->second;
    });
}

std::optional<SetAside::Reason> SetAside::reason_for(const Line& line) {
    const std::string_view path = line.target.substr(0, line.target.find('?'));
    const std::string_view query = line.target.substr(std::min(path.size() + 1, line.target.size()));
    // Too many requests, and a client that gave up, are demand that the server did not meet.
    const bool is_refused =
        line.status / 100 == 4 && line.status != 429 && line.status != 499 && line.status != 408;
    const std::string_view in_path = path.substr(std::min(path.find(';'), path.size()));
    const bool is_private = has_credential(query) ||
                            (!in_path.empty() && has_credential(in_path.substr(1))) || has_token_in(path);
    if (!line.host.empty() && !hosts.empty() && !hosts.contains(plain_host(line.host))) {
        return OtherHost;
    }
    const std::array<std::pair<bool, Reason>, 6> reasons{{{is_private, Credential},
                                                          {is_refused, Refused},
                                                          {is_health_check(path, line.agent), HealthCheck},
                                                          {may_change_things(line.target), Change},
                                                          {line.status == 101, Upgrade},
                                                          {is_redirect(line.status), Redirect}}};
    const auto* first = std::ranges::find(reasons, true, &std::pair<bool, Reason>::first);
    return first == reasons.end() ? std::nullopt : std::optional(first->second);
}

} // namespace kneepoint::access_log
