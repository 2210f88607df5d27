#pragma once

#include "core/base/result.h"

#include <QObject>

namespace kneepoint {

class Workspace;

/// Saves the plan, and asks about unsaved work.
class PlanFiles : public QObject {
    Q_OBJECT

public:
    PlanFiles(Workspace& workspace, QWidget* window);

    /// `then` is called only once the file is written.
    void save(const std::function<void()>& then = {});
    void save_as(const std::function<void()>& then = {});
    /// Calls `then` once the plan may be replaced: at once, after saving it, or not at all.
    void after_keeping_work(const std::function<void()>& then);

signals:
    void done(const QString& message);
    void failed(const Error& error);

private:
    void write(const QString& path, const std::function<void()>& then);

    Workspace& workspace_;
    QWidget* window_;
};

} // namespace kneepoint
