#pragma once

#include "core/import/postman/postman_values.h"
#include "core/plan/steps.h"

namespace kneepoint::postman {

/// What is left of a script once its extractors and checks are in the request. No script is run.
struct ConvertedScript {
    SetValues values;
    /// The calls that have no equal in the plan, by name.
    QStringList left_out;
};

/// `request` is null for a script that runs before it.
ConvertedScript convert_script(const QString& source, Request* request, Variables& variables);

} // namespace kneepoint::postman
