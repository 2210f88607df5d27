#pragma once

#include "core/plan/plan.h"
#include "core/plan/template_syntax.h"

#include <functional>

namespace kneepoint {

using VisitText = std::function<void(QString&)>;

/// Visits every text of the plan in which placeholders are filled in, except those of steps that are not
/// enabled.
void visit_texts(Plan& plan, const VisitText& visit);

/// Every placeholder in those texts.
std::vector<Placeholder> placeholders_in(Plan plan);
/// The same for one request.
std::vector<Placeholder> placeholders_in(Request request);

/// Visits the node's own script or expressions, with the key of each. Those in placeholders are not among
/// them.
void visit_scripts(Node& node, const std::function<void(const char* key, QString& source)>& visit);

/// Visits the path of every file that sending the plan reads. Agents are given these files and read no other.
void visit_paths(Plan& plan, const VisitText& visit);

/// Visits a variable's value as text. The value keeps its type unless `visit` changes the text.
void visit_as_text(Value& value, const VisitText& visit);

} // namespace kneepoint
