#pragma once

#include "core/import/imported_plan.h"

#include <QJsonDocument>

namespace kneepoint::har {

/// Its plans have the recorded visit as one journey, and no profile.
Result<ImportSource> open_har(const QJsonDocument& har);

} // namespace kneepoint::har
