#include "ui/results/lesson.h"

#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

#include <QPainter>
#include <QPainterPath>

namespace kneepoint {
namespace {

class KneePicture final : public QWidget {
public:
    KneePicture() {
        setFixedSize(330, 96);
        setAccessibleName(QObject::tr("Throughput rises in a line with the load, and then levels off."));
    }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setFont(sized_font(11));
        const QRectF area(2, 2, 220, 78);
        const auto at = [&](double x, double y) {
            return QPointF(area.left() + x * area.width(), area.bottom() - y * area.height());
        };
        painter.fillRect(QRectF(at(0, 0.42), at(0.3, 0)), with_alpha(colour::blue, 35));
        painter.setPen(colour::control_border);
        painter.drawPolyline(QPolygonF({at(0, 1), at(0, 0), at(1, 0)}));

        QPainterPath real(at(0, 0));
        real.lineTo(at(0.4, 0.38));
        real.quadTo(at(0.52, 0.5), at(0.68, 0.5));
        real.lineTo(at(1, 0.5));
        painter.strokePath(real, QPen(colour::green.now(), 2.5));
        painter.setPen(QPen(colour::purple.now(), 1.6, Qt::DashLine));
        painter.drawLine(at(0, 0), at(1, 0.95));
        painter.drawText(at(1.03, 0.88), QObject::tr("scaled up (LTI)"));
        painter.setPen(colour::green);
        painter.drawText(at(1.03, 0.45), QObject::tr("a real server"));
        painter.setPen(colour::muted);
        painter.drawText(at(0.03, 0.88), QObject::tr("throughput"));
        painter.drawText(at(0.03, -0.17), QObject::tr("a light test"));
        painter.drawText(at(0.85, -0.17), QObject::tr("load"));
    }
};

} // namespace

QWidget* make_lesson(const QString& title, const QString& text) {
    return make_card(
        row({{column({make_label(title, "title"), make_paragraph(text), Spacer()}, 4), 1}, new KneePicture},
            24),
        {14, 8, 8, 4});
}

} // namespace kneepoint
