#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

RowTable* add_extractor_table(PlanForm& form);
TableRow row_of(const Extractor& extractor);
Result<Extractor> extractor_in(const TableRow& row);

} // namespace kneepoint
