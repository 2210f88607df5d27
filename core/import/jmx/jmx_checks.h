#pragma once

#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

/// The variables that an extractor sets, as JMeter names them.
QStringList names_set_by(const Element& extractor);

/// Adds the extractors and assertions in a sampler's scope, and makes the extracted names known.
void add_checks(const InScope& scope, Values& values, Request& request);

} // namespace kneepoint::jmx
