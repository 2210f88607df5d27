#pragma once

#include "core/plan/plan.h"

#include <QProcessEnvironment>

namespace kneepoint {

/// A `${env:NAME}` in a header that the environment does not define.
struct MissingSecret {
    QString variable;
    QString header;
};

/// The plan as a run stores it: each literal credential becomes a `${env:NAME}` reference.
/// `removed`, if given, receives the values under those names.
Plan without_secrets(Plan plan, QProcessEnvironment* removed = nullptr);

std::vector<MissingSecret> missing_secrets(const Plan& plan, const QProcessEnvironment& environment);

/// The header as it is sent, with its references filled in.
Result<Header> with_secrets(const Header& header, const QProcessEnvironment& environment);

} // namespace kneepoint
