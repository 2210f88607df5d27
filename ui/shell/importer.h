#pragma once

#include "core/import/plan_import.h"
#include "core/plan/tree_edits.h"
#include "ui/state/background.h"

class QProgressDialog;

namespace kneepoint {

class PlanFiles;
class Workspace;

/// Opens a file of any kind, and makes plans and runs of other tools' files. Nothing is sent.
class Importer : public QObject {
    Q_OBJECT

public:
    Importer(Workspace& workspace, PlanFiles& files, QWidget* window);

    /// Several paths are the parts of one import.
    void open(const QStringList& paths);
    void record();
    /// Replaces a request with a curl command's. Several commands become as many steps.
    void replace_by_curl(const QString& command, NodeId step);
    void insert_curl(const QString& command, TreePlace place);

signals:
    void failed(const Error& error);

private:
    void read_plan(const QStringList& paths);
    /// Lets the user choose what to keep, where there is a choice. False on Cancel.
    bool take_plan(const QString& name, const ImportSource& source, const ImportedPlan& first);
    /// A plan with data files of its own is saved at once, since they need a place.
    bool save_and_open(QWidget& dialog, const QString& name, const ImportedPlan& imported);
    QProgressDialog* make_progress(const QString& path);
    void read_results(const QString& path);
    void take_curl(const QString& command, TreePlace place, NodeId replaced);

    Workspace& workspace_;
    PlanFiles& files_;
    QWidget* window_;
    Job reading_;
};

} // namespace kneepoint
