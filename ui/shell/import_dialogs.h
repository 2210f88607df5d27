#pragma once

#include "core/import/jtl/jtl_import.h"
#include "core/import/plan_import.h"

class QWidget;

namespace kneepoint {

// These dialogs return nothing on Cancel.

std::optional<ImportOptions> ask_har_options(QWidget* parent, const std::vector<ImportedHost>& hosts);
std::optional<JtlOptions> ask_jtl_options(QWidget* parent);

/// Lists what was left out or converted, if anything was.
void show_import_notes(QWidget* parent, const ImportedPlan& imported);

} // namespace kneepoint
