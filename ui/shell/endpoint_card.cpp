#include "ui/shell/endpoint_card.h"

#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>

namespace kneepoint {

QWidget* make_endpoint_card(Workspace& workspace) {
    const QString purpose = QObject::tr("Serves each run's live figures for Prometheus to scrape.");
    auto* on = named(new QCheckBox(QObject::tr("On")), "endpoint_on", QObject::tr("Serve the live figures"));
    auto* place = named(new QLineEdit(QSettings().value("endpoint/place", "9464").toString()),
                        "endpoint_place", QObject::tr("Port"));
    place->setToolTip(QObject::tr("A port on this machine only, or an address too, as in 0.0.0.0:9464."));
    QLabel* status =
        named(make_paragraph(purpose, "caption"), "endpoint_status", QObject::tr("Where the figures are"));
    QObject::connect(on, &QCheckBox::toggled, status, [=, &workspace](bool is_on) {
        std::shared_ptr<MetricsEndpoint>& endpoint = workspace.watching.endpoint;
        endpoint.reset();
        auto started = is_on ? MetricsEndpoint::start(place->text()) : nullptr;
        if (started && is_on) {
            endpoint = std::move(*started);
            QSettings().setValue("endpoint/place", place->text());
        }
        const QSignalBlocker quiet(on);
        on->setChecked(endpoint != nullptr);
        place->setEnabled(!endpoint);
        status->setText(!started   ? started.error().message
                        : endpoint ? QObject::tr("Serving at %1").arg(endpoint->url())
                                   : purpose);
        set_role(*status, started ? "caption" : "fault");
    });
    return make_card(column({row({make_label(QObject::tr("Figures for Grafana"), "title"), Spacer(), on}),
                             row({make_label(place->accessibleName(), "muted"), place}), status},
                            5),
                     {10, 10, 10, 10});
}

} // namespace kneepoint
