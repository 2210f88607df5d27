#pragma once

#include "core/cluster/discovery.h"
#include "ui/state/background.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace kneepoint {

class NumberBox;
class TableView;
class Workspace;

/// What to watch on the server, the demo server, and the agents that can send the load.
class ServersPage : public QWidget {
    Q_OBJECT

public:
    ServersPage(Workspace& workspace, QWidget* demo);

private:
    QWidget* make_connection_card();
    NatsOptions nats() const;
    void apply();
    void look();
    void show_agents(const Result<std::vector<cluster::SeenAgent>>& agents);

    Workspace& workspace_;
    QCheckBox* use_;
    NumberBox* count_;
    /// In the order of `NatsOptions`.
    std::vector<QLineEdit*> fields_;
    QWidget* connection_ = nullptr;
    QLabel* status_;
    TableView* discovered_;

    /// The last discovery reached the NATS server, so the list is refreshed periodically.
    bool is_watching_ = false;
    Job looking_;
};

} // namespace kneepoint
