#pragma once

#include <QSharedPointer>
#include <QString>

class QCPAxisTicker;

namespace kneepoint {

// Tickers decide where an axis has its ticks, and how they are labelled.

/// A number short enough for the fixed margin, so that the time axes of all charts line up.
QString axis_number(double value);

QSharedPointer<QCPAxisTicker> make_time_ticker();
QSharedPointer<QCPAxisTicker> make_unit_ticker(const QString& unit);
QSharedPointer<QCPAxisTicker> make_value_ticker();
/// For milliseconds. All its labels have one unit, unless the scale is logarithmic.
QSharedPointer<QCPAxisTicker> make_latency_ticker(bool is_logarithmic);
/// From 0 to 1, as percentages.
QSharedPointer<QCPAxisTicker> make_share_ticker();

} // namespace kneepoint
