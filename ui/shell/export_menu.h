#pragma once

#include "ui/charts/export/picture.h"

#include <QMenu>

namespace kneepoint {

class Workspace;

/// Writes the charts on screen, as they are zoomed, to files and the clipboard; and the CSV report.
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    /// `shown` gives what the current page shows.
    ExportMenu(Workspace& workspace, std::function<Sheet()> shown, QWidget* parent);

    /// An empty name means all the charts.
    void add_picture_actions(QMenu& menu, const QString& chart_name);

private:
    void rebuild();
    Sheet sheet_of(const QString& chart_name) const;
    void save(const QString& part, const QString& suffix, const std::function<QByteArray()>& content);

    Workspace& workspace_;
    std::function<Sheet()> shown_;
};

} // namespace kneepoint
