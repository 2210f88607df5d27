#pragma once

#include "core/base/result.h"
#include "core/compare/comparison.h"
#include "core/report/text_table.h"
#include "ui/charts/export/picture.h"

#include <QWidget>

class QComboBox;

namespace kneepoint {

class ChartGrid;
class TableView;
class VerdictBanner;

/// A verdict with its charts and tables, which can be computed off the GUI thread.
struct Findings {
    Sheet sheet;
    std::vector<TextTable> tables;
    /// The banner's style sheet role.
    const char* role = "card";
};

Findings findings_of(const Comparison& comparison);
Findings findings_of(const Error& error);
/// The banner's role: a warning if any candidate is worse.
const char* role_of(const Comparison& comparison);

class ResultView : public QWidget {
public:
    /// `name` is the prefix of its children's object names.
    explicit ResultView(const QString& name);

    void show_findings(const Findings& findings);
    /// With the charts as they are on screen.
    Findings shown() const;

private:
    VerdictBanner* banner_;
    ChartGrid* charts_;
    std::vector<TableView*> tables_;
    Findings findings_;
};

/// Offers the usual levels from 80% to 99.5%, and accepts typed ones.
QComboBox* make_confidence_box(const char* name);
/// The confidence as a fraction. Resets the box to 95% if its text is invalid.
double confidence_in(QComboBox& box);

} // namespace kneepoint
