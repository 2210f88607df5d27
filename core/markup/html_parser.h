#pragma once

#include "core/markup/markup_tree.h"

namespace kneepoint {

/// Builds the tree that a browser would, with its implied elements and end tags and with names in lower case.
/// libxml2's own parser follows HTML 4, and so nests today's pages differently. Unlike a browser, this does
/// not move stray content out of a table, or a block out of a formatting element that ends inside it.
std::shared_ptr<_xmlDoc> parse_html(QByteArray utf8);

} // namespace kneepoint
