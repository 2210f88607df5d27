#pragma once

#include "core/plan/plan.h"

#include <QDir>
#include <QProcessEnvironment>

namespace kneepoint::cluster {

constexpr qint64 largest_bundle = 256 << 20;

/// The plan without its events, with its files and those of its environment values that are set here.
Result<QByteArray> pack(Plan plan, const QProcessEnvironment& environment);

/// Writes the files into `folder`, and points every path of the plan there. Adds the values to `environment`.
Result<Plan> unpack(const QByteArray& bundle, const QDir& folder, QProcessEnvironment& environment);

} // namespace kneepoint::cluster
