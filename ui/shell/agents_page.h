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

/// Chooses whether agents send the load, and lists them with their health.
class AgentsPage : public QWidget {
    Q_OBJECT

public:
    explicit AgentsPage(Workspace& workspace);

private:
    QWidget* make_connection_card();
    NatsOptions nats() const;
    void apply();
    void look();
    void show_agents(const Result<std::vector<cluster::SeenAgent>>& agents);
    void refresh();

    Workspace& workspace_;
    QCheckBox* use_;
    NumberBox* count_;
    /// In the order of `NatsOptions`.
    std::vector<QLineEdit*> fields_;
    QWidget* connection_ = nullptr;
    QLabel* status_;
    TableView* discovered_;
    TableView* of_run_;
    /// The last discovery reached the NATS server, so the list is refreshed periodically.
    bool is_watching_ = false;
    Job looking_;
};

} // namespace kneepoint
