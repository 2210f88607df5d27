#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

RowTable* add_check_table(PlanForm& form, const PlanForm::Field& field, const Binding<Expect>& expect,
                          const QString& remark_title);
TableRows rows_of(const Expect& expect);
/// Adds the row's check to `expect`.
Result<> add_check(Expect& expect, const TableRow& row, Protocol protocol);

} // namespace kneepoint
