#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

RowTable* add_check_table(PlanForm& form);
/// The same without the status, which a message lacks.
void add_await_table(PlanForm& form, const Binding<Expect>& await);
TableRows rows_of(const Expect& expect);
/// Adds the row's check to `expect`.
Result<> add_check(Expect& expect, const TableRow& row, Protocol protocol);

} // namespace kneepoint
