#pragma once

#include "ui/journey/plan_form.h"

namespace kneepoint {

// What the tables of several pages share.

/// Calls `take` for each row. An error names the row.
Result<> each_row(const TableRows& rows, const std::function<Result<>(const TableRow&)>& take);

/// For a cell that keeps a value's type while its text is not changed.
QString kept_value(const Value& value);
/// What is typed as a number, a flag or a list is one in a script too. `kept` is from `kept_value`, or empty.
Value typed_value(const QString& text, const QString& kept);

void add_header_table(PlanForm& form, const Binding<std::vector<Header>>& headers);
/// `check` is for the names.
void add_name_table(PlanForm& form, const PlanForm::Field& field, std::vector<TableColumn> columns,
                    const Binding<NamedTexts>& texts, Result<> (*check)(const QString&) = nullptr);

} // namespace kneepoint
