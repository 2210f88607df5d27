#pragma once

class QWidget;

namespace kneepoint {

class Workspace;

// The pages about the plan as a whole.

/// Variables, environments and data files.
QWidget* make_data_page(Workspace& workspace);
/// Thresholds.
QWidget* make_goals_page(Workspace& workspace);
/// Shared headers, timeouts, connections and TLS.
QWidget* make_settings_page(Workspace& workspace);

// Cards of the page Servers.
QWidget* make_monitors_card(Workspace& workspace);
QWidget* make_resources_card(Workspace& workspace);

} // namespace kneepoint
