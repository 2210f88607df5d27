#pragma once

#include "core/import/imported_plan.h"

namespace kneepoint {

/// The variable that says where an imported plan's requests go.
constexpr QLatin1String base_variable("base");

/// As in `https://shop.test:8443`, with no default port.
QString origin_text(const QUrl& url);

/// The widest domain that the host may set a cookie for: example.co.uk, but not co.uk or github.io.
QString site_of(const QString& host);

/// A base as the user typed it, with a scheme and no last slash. Empty text stays empty.
Result<QString> read_base(const QString& typed);

/// Points the requests of the plan's busiest site at `base`, unless that is empty.
void aim_at_base(const QString& base, ImportedPlan& imported);

/// Replaces each mention of an origin, also a percent-encoded one.
void replace_origin(QString& text, const QString& origin, const QString& replacement);

} // namespace kneepoint
