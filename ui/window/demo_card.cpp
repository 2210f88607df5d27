#include "ui/window/demo_card.h"

#include "core/base/format.h"
#include "ui/widgets.h"

#include <QCheckBox>
#include <QSettings>

namespace kneepoint {
namespace {

/// The port is then remembered, so that stored runs can be rerun.
constexpr quint16 usual_port = 18400;

} // namespace

DemoCard::DemoCard()
    : on_(named(new QCheckBox(tr("On")), "demo_on", tr("Demo server on"))),
      workers_(named(new NumberBox(1, DemoSettings::most_workers, 0), "demo_workers", tr("Workers"))),
      service_(
          named(new NumberBox(DemoSettings::least_service_ms, DemoSettings::most_service_ms, 2, tr("ms")),
                "demo_service", tr("Work a request"))),
      queue_(named(new NumberBox(0, DemoSettings::longest_queue, 0), "demo_queue", tr("Queue"))),
      summary_(make_paragraph({}, "caption")),
      port_(static_cast<quint16>(QSettings().value("demo/port", usual_port).toUInt())) {
    set_role(*this, "card");
    const DemoSettings usual;
    workers_->show_value(usual.workers);
    service_->show_value(usual.service_ms);
    queue_->show_value(usual.queue);
    queue_->setToolTip(tr("Waiting places. A request that finds them all taken gets 503."));
    on_->setChecked(QSettings().value("demo/on", true).toBool());
    QPushButton* use =
        make_button("demo_use", tr("Test this server"), tr("Put its address in the URL field."));
    set_role(*use, "link");

    QBoxLayout* content = column({row({make_label(tr("Demo server"), "title"), Stretch(), on_})}, 5);
    for (NumberBox* box : {workers_, service_, queue_}) {
        box->setFixedWidth(72);
        content->addLayout(row({make_label(box->accessibleName(), "muted"), Stretch(), box}, 0));
        connect(box, &NumberBox::valueChanged, this, &DemoCard::restart);
    }
    content->addWidget(summary_);
    content->addWidget(use);
    content->setContentsMargins(10, 10, 10, 6);
    setLayout(content);
    connect(on_, &QCheckBox::toggled, this, [this](bool on) {
        QSettings().setValue("demo/on", on);
        restart();
    });
    connect(use, &QPushButton::clicked, this, [this] {
        switch_on();
        emit use_asked();
    });
    restart();
}

void DemoCard::switch_on() {
    on_->setChecked(true);
}

DemoSettings DemoCard::settings() const {
    return {static_cast<int>(workers_->value()), service_->value(), static_cast<int>(queue_->value())};
}

void DemoCard::restart() {
    server_.reset();
    summary_->setText(tr("Takes %1 requests a second.").arg(format_number(settings().capacity_per_s())));
    if (!on_->isChecked()) {
        return;
    }
    auto started = DemoServer::start(settings(), port_);
    if (!started) {
        started = DemoServer::start(settings(), 0);
    }
    if (!started) {
        summary_->setText(started.error().message);
        return;
    }
    server_ = std::move(*started);
    port_ = server_->port();
    QSettings().setValue("demo/port", port_);
}

} // namespace kneepoint
