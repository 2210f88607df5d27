#pragma once

#include <QWidget>

class QListView;

namespace kneepoint {

class Workspace;

/// The history of runs.
class RunsPanel : public QWidget {
    Q_OBJECT

public:
    explicit RunsPanel(Workspace& workspace);

    /// Puts the highlight on the run that the workspace shows.
    void refresh();

signals:
    void open_asked(const QString& path);
    void rerun_asked(const QString& path);

private:
    QString current_path() const;
    void offer_actions();

    Workspace& workspace_;
    QListView* list_;
    QWidget* empty_hint_;
    QWidget* buttons_;
};

} // namespace kneepoint
