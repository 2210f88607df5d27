#pragma once

#include "core/plan/masking.h"
#include "core/plan/plan.h"

#include <QProcessEnvironment>

namespace kneepoint {

/// The plan as a run stores it: each literal credential becomes a `${env:NAME}` placeholder.
/// `removed`, if given, receives the values under those names.
Plan without_secrets(Plan plan, QProcessEnvironment* removed = nullptr);

/// The names of the plan's `${env:NAME}` placeholders, each once.
QStringList environment_names(const Plan& plan);

/// The values of the plan's credentials and `${env:NAME}` placeholders, for `masked`.
QStringList secrets_of(const Plan& plan, QProcessEnvironment environment);

/// For a message about an origin that comes from an environment value, the origin as it was written. Nothing
/// for any other, whose host may be named.
std::optional<QString> host_as_written(const QString& origin, const Value::Object& variables);

} // namespace kneepoint
