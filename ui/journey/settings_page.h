#pragma once

#include "core/base/result.h"

#include <QWidget>

namespace kneepoint {

class PlanForm;
class Workspace;

/// The plan's settings that hold for all its requests.
class SettingsPage : public QWidget {
    Q_OBJECT

public:
    explicit SettingsPage(Workspace& workspace);

    /// Shows the error beside its field. False if that field is not on this page.
    bool show_fault(const Error& error);

private:
    std::vector<PlanForm*> forms_;
};

} // namespace kneepoint
