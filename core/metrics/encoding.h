#pragma once

#include "core/metrics/series.h"

namespace kneepoint {

// CBOR, as stored in the run file. Decoding returns nothing for truncated bytes or impossible values.

QByteArray encode_interval(const Interval& interval);
std::optional<Interval> decode_interval(const QByteArray& bytes);
QByteArray encode_outcomes(const std::vector<Outcomes>& all);
/// Empty if the bytes cannot be decoded.
std::vector<Outcomes> decode_outcomes(const QByteArray& bytes);
QByteArray encode_second(const Second& second);
std::optional<Second> decode_second(const QByteArray& bytes);

} // namespace kneepoint
