#include "ui/charts/export/picture.h"

#include "core/base/markup_text.h"
#include "ui/charts/chart_heading.h"
#include "ui/charts/plot.h"
#include "ui/kit/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace kneepoint {
namespace {

constexpr int margin = 24;
constexpr int dots_per_inch = 96;

void paint_chart(PlotSurface& surface, ChartSpec chart, QRect cell) {
    std::erase_if(chart.curves, [](const Curve& curve) { return curve.hidden; });
    const ChartHeading heading(chart, cell.width());
    surface.draw(chart, cell.adjusted(0, heading.height() + 4, 0, 0));
    QPainter& painter = surface.painter();
    painter.save();
    painter.translate(cell.topLeft());
    heading.paint(painter);
    painter.restore();
}

QImage blank_image(QSize size) {
    constexpr int sharpness = 2;
    QImage image(size * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    image.fill(colour::card.now());
    return image;
}

class SheetLayout {
public:
    explicit SheetLayout(const Sheet& sheet)
        : sheet_(sheet), columns_(sheet.charts.size() > 1 ? 2 : 1),
          cell_(columns_ > 1 ? QSize(664, 320) : QSize(912, 420)),
          detail_(QFontMetrics(sized_font(13))
                      .boundingRect({margin, margin + 30, text_width(), 0}, Qt::TextWordWrap,
                                    sheet.wording.detail)) {}

    QSize size() const {
        const int rows = (static_cast<int>(sheet_.charts.size()) + columns_ - 1) / columns_;
        return {text_width() + 2 * margin,
                charts_top() + rows * (cell_.height() + margin / 2) + 20 + margin / 2};
    }

    void paint(QPaintDevice& device, bool is_vector) const {
        PlotSurface surface(device, is_vector);
        QPainter& painter = surface.painter();
        painter.fillRect(QRect({}, size()), colour::card.now());
        painter.setPen(colour::text);
        painter.setFont(sized_font(20, QFont::DemiBold));
        painter.drawText(margin, margin + 18, sheet_.wording.headline);
        painter.setPen(colour::muted);
        painter.setFont(sized_font(13));
        painter.drawText(QRect(detail_.topLeft(), QSize(text_width(), detail_.height() + margin)),
                         Qt::TextWordWrap, sheet_.wording.detail);
        painter.setFont(sized_font(11));
        painter.drawText(margin, size().height() - 16,
                         painter.fontMetrics().elidedText(sheet_.caption, Qt::ElideMiddle, text_width()));

        int index = 0;
        for (const ChartSpec& chart : sheet_.charts) {
            paint_chart(surface, chart,
                        {{margin + index % columns_ * (cell_.width() + margin),
                          charts_top() + index / columns_ * (cell_.height() + margin / 2)},
                         cell_});
            ++index;
        }
    }

private:
    int text_width() const { return columns_ * (cell_.width() + margin) - margin; }
    int charts_top() const { return detail_.bottom() + margin; }

    const Sheet& sheet_;
    int columns_;
    QSize cell_;
    QRect detail_;
};

} // namespace

std::optional<PictureFormat> picture_format(const QString& suffix) {
    const qsizetype index = QStringList{"png", "svg", "pdf"}.indexOf(suffix);
    return index < 0 ? std::nullopt : std::optional(static_cast<PictureFormat>(index));
}

QImage render_image(const Sheet& sheet) {
    const SheetLayout layout(sheet);
    QImage image = blank_image(layout.size());
    layout.paint(image, false);
    return image;
}

QImage render_image(const ChartSpec& chart, QSize size) {
    QImage image = blank_image(size);
    {
        PlotSurface surface(image, false);
        paint_chart(surface, chart, QRect({}, size).adjusted(4, 6, -22, -2));
    }
    return image;
}

QByteArray picture_file(const Sheet& sheet, PictureFormat format) {
    const SheetLayout layout(sheet);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Png) {
        render_image(sheet).save(&buffer, "PNG");
    } else if (format == PictureFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(dots_per_inch);
        svg.setSize(layout.size());
        svg.setViewBox(QRect({}, layout.size()));
        // Qt writes the title unescaped.
        svg.setTitle(sheet.wording.headline.toHtmlEscaped());
        svg.setDescription("Kneepoint");
        layout.paint(svg, true);
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(dots_per_inch);
        pdf.setPageSize(
            QPageSize(QSizeF(layout.size()) / dots_per_inch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(sheet.wording.headline);
        pdf.setCreator("Kneepoint");
        layout.paint(pdf, true);
    }
    // Qt escapes the text that it draws into an SVG, but lets through what XML forbids.
    return format == PictureFormat::Svg ? fit_for_markup(QString::fromUtf8(buffer.data())).toUtf8()
                                        : buffer.data();
}

} // namespace kneepoint
