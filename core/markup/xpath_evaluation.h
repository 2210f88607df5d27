#pragma once

#include "core/base/value.h"
#include "core/markup/markup_tree.h"

#include <QByteArrayList>

#include <functional>

namespace kneepoint {

/// The offset in bytes of the first fault in the syntax, if there is one.
std::optional<int> xpath_syntax_fault(const QByteArray& path);

/// Gives a node's text, or nothing to leave the node out.
using NodeReader = std::function<std::optional<QString>(_xmlNode*)>;

/// The texts of the nodes that `path` selects, or its one value. Nothing if it failed or took too many steps.
/// `prefixes` are those in the path. For CSS, two functions are added:
/// - `sibling-position(from_end, of_type)` counts the element among its siblings, from 1;
/// - `folded-text()` is the element's text, with its white space collapsed and its case folded.
std::optional<Value::List> evaluate_xpath(const QByteArray& path, const QByteArrayList& prefixes,
                                          const MarkupTree& tree, const NodeReader& read);

} // namespace kneepoint
