#pragma once

namespace kneepoint {

/// Identifies a node of a plan. It stays the same while the node is renamed, edited or moved.
enum class NodeId { None };

} // namespace kneepoint
