#pragma once

#include "core/plan/node.h"
#include "ui/kit/ink.h"

namespace kneepoint {

/// An entry of the Add menu.
struct StepKind {
    /// With the key that chooses it.
    QString title;
    /// A new step of this kind.
    Node step;
    /// A rule goes above it.
    bool starts_group = false;
};

std::vector<StepKind> addable_steps();

/// How the tree and the editor present a node.
struct StepLook {
    /// Empty for a node that is no step.
    QString badge;
    Ink ink = colour::indigo;
    /// What stands after the badge where the node has no name.
    QString summary;
    /// A sentence on what this kind does.
    QString purpose;
};

StepLook look_of(const Node& node, const Node* parent);

} // namespace kneepoint
