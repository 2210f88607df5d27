#pragma once

#include "core/plan/tree.h"

namespace kneepoint {

// Edits of a plan's tree. Each returns the id of the step to show afterwards.

/// Adds the step, with new ids, after `sibling`.
NodeId insert_after(Plan& plan, NodeId sibling, Node step);
/// Adds the step, with new ids, as the last child of `parent`.
NodeId append_step(Plan& plan, NodeId parent, Node step);
/// Adds a scenario of this one step. It has a load of its own if the last scenario has one.
NodeId add_scenario(Plan& plan, Node step);
/// Removes a request. A scenario goes with its last one, but that of the only scenario stays.
NodeId remove_step(Plan& plan, NodeId step);
/// Swaps the step with the sibling that is `places` further on, if there is one.
NodeId move_step(Plan& plan, NodeId step, int places);

/// Takes out the think times, pauses and paces, for sending a plan as quickly as it goes.
void remove_pauses(Plan& plan);

/// Gives the scenario of a plan that only lists requests a name, so that it can have settings and siblings.
void name_implicit_scenario(Plan& plan);
/// For the scenario at this index.
QString default_scenario_name(std::size_t index);

} // namespace kneepoint
