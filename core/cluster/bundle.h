#pragma once

#include "core/plan/plan.h"

#include <QDir>
#include <QProcessEnvironment>

namespace kneepoint::cluster {

constexpr qint64 largest_bundle = 256 << 20;

/// Bundles the plan (without its events), its files, and the environment values that it uses and that are set
/// here.
Result<QByteArray> pack(Plan plan, const QProcessEnvironment& environment);

/// Whether that would hold an environment value, a credential of the plan or of its data, or a private key.
bool has_secrets(Plan plan, const QProcessEnvironment& environment);

/// Writes the files into `folder`, and points every path of the plan there. Adds the values to `environment`.
Result<Plan> unpack(const QByteArray& bundle, const QDir& folder, QProcessEnvironment& environment);

} // namespace kneepoint::cluster
