#pragma once

#include "core/import/imported_plan.h"

#include <QDir>

namespace kneepoint::postman {

/// A collection, an environment or the globals.
bool is_postman_file(const Value& root);

/// `files` are one collection, and any of the others. Its plans send the requests in order, as Postman's
/// runner does.
Result<ImportSource> open_collection(std::vector<Value> files, const QDir& folder);

} // namespace kneepoint::postman
