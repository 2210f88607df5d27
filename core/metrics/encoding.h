#pragma once

#include "core/metrics/series.h"

namespace kneepoint {

// CBOR, as the run file holds it. Decoding gives nothing for bytes that are not whole and possible.

QByteArray encode_interval(const Interval& interval);
std::optional<Interval> decode_interval(const QByteArray& bytes);
QByteArray encode_outcomes(const std::vector<Outcomes>& all);
/// Empty where they cannot be read.
std::vector<Outcomes> decode_outcomes(const QByteArray& bytes);
QByteArray encode_second(const Second& second);
std::optional<Second> decode_second(const QByteArray& bytes);

} // namespace kneepoint
