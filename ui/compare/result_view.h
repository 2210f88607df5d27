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

/// A verdict with its charts and tables, which can be worked out away from the window's thread.
struct Findings {
    Sheet sheet;
    std::vector<TextTable> tables;
    /// The banner's look.
    const char* role = "card";
};

Findings findings_of(const Comparison& comparison);
Findings findings_of(const Error& error);
/// Where any candidate is worse, a warning.
const char* role_of(const Comparison& comparison);

class ResultView : public QWidget {
public:
    /// `name` goes before the object names of its parts.
    explicit ResultView(const QString& name);

    void show_findings(const Findings& findings);
    Sheet sheet() const;

private:
    VerdictBanner* banner_;
    ChartGrid* charts_;
    std::vector<TableView*> tables_;
    Sheet sheet_;
};

/// Offers 80 to 99.5, and takes any other.
QComboBox* make_confidence_box(const char* name);
/// As a fraction. It puts 95 back in place of what is no confidence.
double confidence_in(QComboBox& box);

} // namespace kneepoint
