#pragma once

#include "core/import/imported_plan.h"

#include <QDir>

/// Shared by the readers of requests that other programs sent. Recorded text is literal: it has no
/// placeholders.
namespace kneepoint {

/// A user and a password in the URL become the request's Basic login.
Result<> set_recorded_url(Request& request, const QString& url);

/// Whether a header concerns only one connection, or how a body is framed on it.
bool is_hop_by_hop(const Header& header);

/// Leaves out hop-by-hop headers, joins repeated ones, and lists any that cannot be sent. Set the URL first.
void set_recorded_headers(Request& request, const std::vector<Header>& headers, QStringList& unsupported);

/// Such as "GET /orders". It has no query, which is long and may hold a secret.
QString short_label(const Request& request);

/// The path of a file that a request names. Adds a note for the user, since it may be any file.
QString named_file(const QString& name, const QDir& folder, ImportedPlan& imported);

/// Whether a path and its query have a word such as `logout` or `delete`.
bool may_change_things(std::string_view target);

/// Whether a path ends as an image's, a style sheet's, a script's or a font's does.
bool has_asset_ending(std::string_view path);

} // namespace kneepoint
