#pragma once

#include "core/import/plan_import.h"
#include "core/plan/tree_edits.h"
#include "ui/state/background.h"

namespace kneepoint {

class PlanFiles;
class Workspace;

/// Opens a file of any kind, and makes plans and runs of other tools' files. Nothing is sent.
class Importer : public QObject {
    Q_OBJECT

public:
    Importer(Workspace& workspace, PlanFiles& files, QWidget* window);

    void open(const QString& path);
    /// Replaces a request with a curl command's. Several commands become as many steps.
    void replace_by_curl(const QString& command, NodeId step);
    void insert_curl(const QString& command, TreePlace place);

signals:
    void failed(const Error& error);

private:
    /// Without `options`, asks the user for them if the file is a HAR file.
    void read_plan(const QString& path, const std::optional<ImportOptions>& options);
    void read_results(const QString& path);
    void take_curl(const QString& command, TreePlace place, NodeId replaced);

    Workspace& workspace_;
    PlanFiles& files_;
    QWidget* window_;
    Job reading_;
};

} // namespace kneepoint
