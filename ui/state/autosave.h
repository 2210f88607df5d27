#pragma once

#include "ui/state/document.h"

#include <QLockFile>
#include <QObject>
#include <QTimer>

namespace kneepoint {

class Workspace;

/// Keeps a copy of unsaved work on disk until it is destroyed, and restores any copy that a crash left.
class Autosave : public QObject {
    Q_OBJECT

public:
    Autosave(Workspace& workspace, QObject* parent);
    ~Autosave() override;
    Q_DISABLE_COPY_MOVE(Autosave)

    /// Brings the copy up to date, and leaves it on disk as a crash would.
    void leave_for_next_start();

private:
    void restore();
    void set_aside(const QString& path, const QString& reason);
    void keep();

    Workspace& workspace_;
    QString folder_;
    QString path_;
    /// Tells other windows that the copy is in use, and not left by a crash.
    QLockFile lock_;
    QTimer timer_;
    /// What the copy holds.
    std::optional<Document::Content> kept_;
    bool is_left_ = false;
};

} // namespace kneepoint
