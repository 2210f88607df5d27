#pragma once

#include <cstdint>

/// The most that a plan may ask for. docs/plans.md lists these.
namespace kneepoint::limits {

constexpr int points = 100'000;
constexpr double duration_s = 7 * 24 * 3600;
constexpr double rate_per_s = 10'000'000;
/// Of any point. A body can grow to this many bytes.
constexpr double level = 1'000'000'000;
constexpr int users = 1'000'000;
constexpr double think_s = 3600;
constexpr int events = 100;
constexpr int thresholds = 100;
constexpr std::int64_t body_file_bytes = 256 << 20;
/// All bodies together. A file counts once, however many steps send it.
constexpr std::int64_t all_body_bytes = 1 << 30;
constexpr double min_timeout_s = 0.001;
constexpr double timeout_s = 3600;
constexpr int requests = 1000;
/// Of every kind, with the requests.
constexpr int steps = 10'000;
/// Scenarios, groups, conditions and loops, which all have figures. A condition or a loop counts twice.
constexpr int blocks = 4000;
/// Of one loop.
constexpr int rounds = 1'000'000'000;
constexpr int retries = 100;
constexpr int data_files = 100;
constexpr int monitors = 20;
constexpr int resource_rules = 100;
constexpr int threads = 256;
constexpr int connections = 1'000'000;
constexpr std::int64_t plan_bytes = 64 << 20;
constexpr int header_bytes = 256 << 10;

} // namespace kneepoint::limits
