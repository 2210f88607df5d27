#pragma once

#include "core/report/wording.h"
#include "ui/charts/chart_spec.h"

#include <QImage>

namespace kneepoint {

/// One exported page: a verdict over one chart or several.
struct Sheet {
    Wording wording;
    QString caption;
    std::vector<ChartSpec> charts;
};

enum class PictureFormat { Png, Svg, Pdf };

/// From a file name's suffix, in lower case.
std::optional<PictureFormat> picture_format(const QString& suffix);

QImage render_image(const Sheet& sheet);
/// One chart with its title and legend, and nothing around it.
QImage render_image(const ChartSpec& chart, QSize size);
QByteArray picture_file(const Sheet& sheet, PictureFormat format);

} // namespace kneepoint
