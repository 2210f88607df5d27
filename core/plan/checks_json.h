#pragma once

#include "core/plan/json_reader.h"
#include "core/plan/request.h"

namespace kneepoint {

/// Reads a request's key `extract`.
std::vector<Extractor> read_extractors(JsonReader& request);
Value write_extractors(const std::vector<Extractor>& extractors);

Expect read_expect(JsonReader reader);
Value write_expect(const Expect& expect);

} // namespace kneepoint
