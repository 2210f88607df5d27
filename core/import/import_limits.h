#pragma once

#include <cstdint>

/// The limits on imports. docs/imports.md and docs/jmeter-plans.md list these.
namespace kneepoint::import_limits {

constexpr std::int64_t file_bytes = 256 << 20;
constexpr std::int64_t curl_letters = 16 << 20;
constexpr int curl_words = 100'000;
constexpr int xml_elements = 500'000;
constexpr int xml_depth = 100;
constexpr int thread_groups = 100;
/// The steps or rows of one thread group or timer.
constexpr int schedule_rows = 1000;
/// The files that a JMeter plan includes or reads, together.
constexpr std::int64_t included_bytes = 64 << 20;
/// The size of a JMeter plan in characters, with its variables, scopes and modules expanded.
constexpr std::int64_t expanded_chars = 64 << 20;

/// What the aliases of a YAML file, or the references of an OpenAPI file, may add to it.
constexpr std::int64_t expanded_values = 1'000'000;
constexpr int document_depth = 200;
/// The scripts of a Postman collection, each as often as it runs.
constexpr std::int64_t script_chars = 16 << 20;
/// A log has an entry for each second and each kind of URL that was asked for in it.
constexpr std::size_t log_entries = 12'000'000;

} // namespace kneepoint::import_limits
