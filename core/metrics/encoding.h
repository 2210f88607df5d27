#pragma once

#include "core/metrics/series.h"

namespace kneepoint {

// CBOR, as stored in the run file. Decoding returns nothing for truncated bytes or impossible values.

/// The most steps, scenarios, thresholds or sources that are decoded. One byte of CBOR can stand for a step,
/// which takes hundreds in memory, and a source's number is an index into a list.
constexpr int longest_decoded_list = 4096;

QByteArray encode_interval(const Interval& interval);
std::optional<Interval> decode_interval(const QByteArray& bytes);
QByteArray encode_outcomes(const std::vector<Outcomes>& all);
/// Empty if the bytes cannot be decoded.
std::vector<Outcomes> decode_outcomes(const QByteArray& bytes);
QByteArray encode_second(const Second& second);
std::optional<Second> decode_second(const QByteArray& bytes);

} // namespace kneepoint
