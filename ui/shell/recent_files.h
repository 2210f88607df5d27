#pragma once

#include <QMenu>

namespace kneepoint {

/// The files that were last opened or saved.
class RecentFiles : public QMenu {
    Q_OBJECT

public:
    explicit RecentFiles(QWidget* parent);

    static void remember(const QString& path);

signals:
    void chosen(const QString& path);

private:
    void rebuild();
};

} // namespace kneepoint
