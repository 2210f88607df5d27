#pragma once

#include "core/plan/data_source.h"
#include "core/plan/json_reader.h"

namespace kneepoint {

/// Reads the plan's key `data`: one file, or a list of them.
std::vector<DataSource> read_data(JsonReader& plan, const QDir& folder);
Value write_data(const std::vector<DataSource>& data, const QDir& folder);

/// `data` for an only file, and otherwise as in `data[1]`.
QString data_key(const std::vector<DataSource>& data, std::size_t index);

} // namespace kneepoint
