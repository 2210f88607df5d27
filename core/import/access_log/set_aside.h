#pragma once

#include "core/import/access_log/log_line.h"

#include <QStringList>

#include <map>
#include <set>

namespace kneepoint::access_log {

/// Tells the GET and HEAD requests that belong to no template. All but redirects are left out by default.
/// Those are apart so that a template does not take a redirect, as to a login page, for its usual response.
class SetAside {
public:
    enum Reason : std::uint8_t {
        OtherHost,
        Refused,
        HealthCheck,
        Credential,
        Change,
        Upgrade,
        Redirect,
        Count
    };

    static QString name_of(Reason reason);
    /// Empty for those that are kept.
    static QString explanation_of(Reason reason);
    /// In lower case, and with no `www.`.
    static std::string plain_host(std::string_view host);

    /// Empty for all.
    std::set<std::string> hosts;

    std::optional<Reason> reason_for(const Line& line);

private:
    bool has_credential(std::string_view query);

    /// For each name of a parameter: from which length its value is a secret, or 0.
    std::map<std::string, std::size_t, std::less<>> secret_from_;
};

} // namespace kneepoint::access_log
