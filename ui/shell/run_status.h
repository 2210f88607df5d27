#pragma once

#include <QStatusBar>

namespace kneepoint {

class Workspace;

/// Progress, time left and the generator's health.
QStatusBar* make_status_bar(Workspace& workspace);

} // namespace kneepoint
