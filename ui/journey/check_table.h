#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

RowTable* add_check_table(PlanForm& form);
TableRows rows_of(const Expect& expect);
/// Adds the row's check to `expect`.
Result<> add_check(Expect& expect, const TableRow& row);

} // namespace kneepoint
