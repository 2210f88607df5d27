#pragma once

#include "core/import/plan_import.h"
#include "ui/state/background.h"

namespace kneepoint {

class Workspace;

/// Opens a file of any kind, and makes plans and runs of other tools' files. Nothing is sent.
class Importer : public QObject {
    Q_OBJECT

public:
    Importer(Workspace& workspace, QWidget* window);

    void open(const QString& path);
    /// Replaces the chosen step with a curl command's request. Several commands become as many steps.
    void take_curl(const QString& command);

signals:
    void failed(const Error& error);

private:
    /// Without `options`, asks the user for them if the file is a HAR file.
    void read_plan(const QString& path, const std::optional<ImportOptions>& options);
    void read_results(const QString& path);

    Workspace& workspace_;
    QWidget* window_;
    Job reading_;
};

} // namespace kneepoint
