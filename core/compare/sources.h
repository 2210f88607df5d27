#pragma once

#include "core/compare/comparison.h"
#include "core/compare/number_table.h"

namespace kneepoint {

/// A file, or text that was pasted.
struct Source {
    /// The path, or what to call the text.
    QString name;
    std::optional<QString> text;
};

struct SourceOptions {
    NumberOptions numbers;
    /// Keeps only the JMH benchmarks whose names contain this.
    QString only;
};

constexpr qint64 largest_source_bytes = 256 << 20;

Result<std::vector<Dataset>> read_source(const Source& source, const SourceOptions& options);
/// Errors name the file and the line.
Result<Comparison> compare_sources(const std::vector<Source>& sources, const SourceOptions& reading,
                                   const CompareOptions& options);

} // namespace kneepoint
