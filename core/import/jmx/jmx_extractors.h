#pragma once

#include "core/import/jmx/jmx_values.h"

namespace kneepoint::jmx {

/// Adds one of JMeter's extractors to the request. What needs a script is assigned in `values`.
void add_extractor(const Element& element, Values& values, Request& request);

/// The XPath with the prefixes that `namespaces` declares, a `prefix=URI` on each line, written out.
QString without_prefixes(QString xpath, const QString& namespaces);

/// The variable that an extractor or an assertion looks at, in place of the response. Empty for none.
QString subject_variable(const Element& element);

/// Reports an extractor or an assertion that would also look at the request's sub-samples.
void note_lost_sub_samples(const Element& element, const Request& request, Report& report);

} // namespace kneepoint::jmx
