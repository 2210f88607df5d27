#pragma once

#include "core/experiments/search.h"

class QWidget;

namespace kneepoint {

/// Asks for the ceiling and the pace. `known` says what the proposal rests on. Nothing on Cancel.
std::optional<SearchOptions> ask_search_options(QWidget* parent, double vu_length_s, double proposed_ceiling,
                                                const QString& known);

} // namespace kneepoint
