#pragma once

#include "core/base/node_id.h"

#include <QWidget>

namespace kneepoint {

class Workspace;

/// The address of a plan's only request. For a plan with more steps, it leads to the Requests page.
class FirstRequest : public QWidget {
    Q_OBJECT

public:
    explicit FirstRequest(Workspace& workspace);

signals:
    void curl_pasted(const QString& command, NodeId step);
    void steps_asked();
};

} // namespace kneepoint
