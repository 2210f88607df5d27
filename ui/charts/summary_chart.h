#pragma once

#include "ui/charts/chart_spec.h"

class QPainter;
class QRect;

namespace kneepoint {

/// Paints a spec's columns with Qt Charts, which no other file uses.
void paint_columns(QPainter& painter, const QRect& place, const ChartSpec& spec);

} // namespace kneepoint
