#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <optional>

namespace kneepoint {

struct NatsOptions;
struct Plan;

/// The files that sending the plan reads.
QStringList files_read_by(Plan plan);
QStringList files_read_by(const NatsOptions& nats);

/// Refuses outputs that cannot be written, or that would overwrite an input or each other. Only `run_output`
/// may replace a stored run.
Result<> check_outputs(const QStringList& inputs, std::vector<std::optional<QString>> outputs,
                       const std::optional<QString>& run_output = {});

} // namespace kneepoint
