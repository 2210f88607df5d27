#pragma once

#include "core/experiments/benchmark/benchmark.h"
#include "core/report/text_table.h"

#include <QJsonObject>

namespace kneepoint {

/// JMH's columns, with plain numbers, so that `compare` reads it back.
TextTable results_table(const std::vector<BenchResult>& results);
QString benchmark_text(const Benchmark& benchmark);
QJsonObject benchmark_json(const Benchmark& benchmark);

/// JMH's own formats, by a file name's suffix in lower case: "txt", "csv" or "json". Nothing for any other.
std::optional<QByteArray> benchmark_file(const Benchmark& benchmark, const QString& suffix);

} // namespace kneepoint
