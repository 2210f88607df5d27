#pragma once

#include "core/plan/profile.h"

namespace kneepoint {

/// A ready-made profile, one second long and one VU/s high, to be scaled.
struct Shape {
    QString title;
    QString purpose;
    Profile outline;
};

std::vector<Shape> shapes();

} // namespace kneepoint
