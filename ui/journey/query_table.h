#pragma once

#include <QString>

namespace kneepoint {

class PlanForm;

/// The query of the form's request as plain names and values. It edits the URL, and encodes what is typed.
void add_query_table(PlanForm& form);
int count_query_parameters(const QString& url);

} // namespace kneepoint
