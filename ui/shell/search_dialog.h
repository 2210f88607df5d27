#pragma once

#include "core/experiments/search.h"

class QWidget;

namespace kneepoint {

/// Asks for the ceiling and the pace. Nothing on Cancel.
std::optional<SearchOptions> ask_search_options(QWidget* parent, double vu_length_s);

} // namespace kneepoint
