#pragma once

#include "core/base/files.h"
#include "core/plan/plan.h"

#include <QDir>

namespace kneepoint {

constexpr int plan_format_version = 1;

/// Paths in the text are relative to `folder`. The result is well formed but may be a draft, with a wrong
/// URL or no load: `check_plan` says whether it can run. `warnings` receives the keys that were dropped for
/// having no effect; see also `unused_keys`.
Result<Plan> plan_from_json(const QString& text, const QDir& folder, QStringList* warnings = nullptr);
QByteArray plan_to_json(const Plan& plan, const QDir& folder);

/// Errors and warnings name the file and the key.
Result<Plan> load_plan(const QString& path, QStringList* warnings = nullptr);
Result<> save_plan(const Plan& plan, const QString& path, Readers readers = Readers::Usual);

/// The error with the file and the key in front of its message.
Error located_in(const QString& path, Error error);

} // namespace kneepoint
