#pragma once

#include "core/import/jtl/jtl_import.h"
#include "core/import/plan_import.h"

class QWidget;

namespace kneepoint {

/// Nothing on Cancel.
std::optional<JtlOptions> ask_jtl_options(QWidget* parent);

/// What was converted or left out, as HTML.
QString import_report(const ImportedPlan& imported);
/// Shows that, if there is anything.
void show_import_notes(QWidget* parent, const ImportedPlan& imported);

} // namespace kneepoint
