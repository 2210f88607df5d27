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
/// From 0 to 1, as percentages.
QSharedPointer<QCPAxisTicker> make_share_ticker();

} // namespace kneepoint
