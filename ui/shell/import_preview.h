#pragma once

#include "core/import/imported_plan.h"

class QWidget;

namespace kneepoint {

/// Shows the plan that the source gives, anew after each choice. `first` is its plan for the default options.
/// `accepts` gets the plan when the user is done, and returns false to keep the dialog open. Returns false on
/// Cancel.
bool preview_import(QWidget* parent, const QString& name, const ImportSource& source, ImportedPlan first,
                    const std::function<bool(QWidget& dialog, const ImportedPlan&)>& accepts);

} // namespace kneepoint
