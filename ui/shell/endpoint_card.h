#pragma once

class QWidget;

namespace kneepoint {

class Workspace;

/// Switches on the endpoint at which Prometheus can scrape the live figures. It is off at each start.
QWidget* make_endpoint_card(Workspace& workspace);

} // namespace kneepoint
