#pragma once

#include "core/plan/plan.h"

#include <QProcessEnvironment>

namespace kneepoint {

/// Whether a header, a field or a variable of this name holds a credential.
bool is_secret_name(const QString& name);

/// The plan as a run stores it: each literal credential becomes a `${env:NAME}` placeholder.
/// `removed`, if given, receives the values under those names.
Plan without_secrets(Plan plan, QProcessEnvironment* removed = nullptr);

/// The names of the plan's `${env:NAME}` placeholders, each once.
QStringList environment_names(const Plan& plan);

/// The values of the plan's credentials and `${env:NAME}` placeholders, for `masked`.
QStringList secrets_of(const Plan& plan, QProcessEnvironment environment);

/// `text` with each of `secrets` hidden, also where it is escaped, and so is whatever has a credential's
/// name.
QString masked(QString text, QStringList secrets);

} // namespace kneepoint
