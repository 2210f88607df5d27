#pragma once

#include "core/report/text_table.h"
#include "ui/charts/export/picture.h"

#include <QMenu>

namespace kneepoint {

class Workspace;

/// What the current page has to export.
struct PageContent {
    enum class Subject { Prediction, Run, Comparison };

    Subject subject = Subject::Run;
    /// The charts as they are on screen.
    Sheet sheet;
    /// Of a comparison.
    std::vector<TextTable> tables;
};

/// Writes what the current page is about: its report, its charts and its figures.
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    ExportMenu(Workspace& workspace, std::function<PageContent()> shown, QWidget* parent);

    /// An empty name means all the charts.
    void add_picture_actions(QMenu& menu, const QString& chart_name);

private:
    void rebuild();
    void add_reports(const PageContent& content);
    void add_figures(const PageContent& content);
    Sheet sheet_of(const QString& chart_name) const;
    void save(const QString& part, const QString& suffix, const std::function<QByteArray()>& content);

    Workspace& workspace_;
    std::function<PageContent()> shown_;
};

} // namespace kneepoint
