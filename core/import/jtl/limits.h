#pragma once

#include <cstdint>

/// The limits on JMeter's results. docs/jmeter-results.md lists these.
namespace kneepoint::jtl::limits {

constexpr std::int64_t samples = 200'000'000;
constexpr std::int64_t elapsed_ms = 24LL * 3600 * 1000;
/// The size of a CSV row, or of the text between two XML tags.
constexpr int row_bytes = 16 << 20;
constexpr int title_rows = 100;
constexpr int xml_depth = 100;
/// A longer time with no sample in flight separates two runs, and is cut out.
constexpr std::int64_t pause_ms = 10LL * 60 * 1000;
/// A shorter silence past this length is cut out only if a run shows its end there. Otherwise it gets a note.
constexpr std::int64_t noted_silence_ms = 60LL * 1000;
/// A longer run needs a sample a minute, on average.
constexpr std::int64_t sparse_run_ms = 24LL * 3600 * 1000;
constexpr int labels = 50;
/// Labels times seconds, since each label keeps figures for every second.
constexpr int label_seconds = 1'000'000;

} // namespace kneepoint::jtl::limits
