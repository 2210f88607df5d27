#include "ui/shell/demo_card.h"

#include "core/base/format.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QSettings>

namespace kneepoint {
namespace {

/// The port to try first. The one that is used is remembered, so that stored runs can be rerun.
constexpr quint16 usual_port = 18400;

enum Behaviour { Rejects, RandomWork, TimesOut, RateLimit, Collapses };

} // namespace

DemoCard::DemoCard()
    : on_(named(new QCheckBox(tr("On")), "demo_on", tr("Demo server on"))),
      behaviour_(named(new QComboBox, "demo_behaviour", tr("How it fails"))),
      bottleneck_(named(new QComboBox, "demo_bottleneck", tr("Its bottleneck"))),
      workers_(named(new NumberBox(1, DemoSettings::max_workers, 0), "demo_workers", tr("Workers"))),
      service_(named(new NumberBox(DemoSettings::min_service_ms, DemoSettings::max_service_ms, 2, tr("ms")),
                     "demo_service", tr("Service time"))),
      queue_(named(new NumberBox(0, DemoSettings::longest_queue, 0), "demo_queue", tr("Queue"))),
      summary_(make_paragraph({}, "caption")),
      port_(static_cast<quint16>(QSettings().value("demo/port", usual_port).toUInt())) {
    set_role(*this, "card");
    const DemoSettings usual;
    workers_->show_value(usual.workers);
    service_->show_value(usual.service_ms);
    queue_->show_value(usual.queue);
    service_->setToolTip(tr("A request's body adds 100 ms for each MB."));
    queue_->setToolTip(tr("How many requests can wait. Any more get 503."));
    on_->setChecked(QSettings().value("demo/on", true).toBool());
    QPushButton* use = make_link("demo_use", tr("Test this server"),
                                 tr("Put its address in the chosen request, or else in the first."));

    QBoxLayout* content =
        column({row({make_label(tr("Demo server"), "title"), Spacer(), on_}),
                make_paragraph(tr("A real server on this machine, whose limit you know."), "caption"),
                behaviour_, bottleneck_},
               5);
    behaviour_->addItems({tr("Queues, then rejects"), tr("Random service times"), tr("Queues until timeouts"),
                          tr("Rate limit"), tr("Collapses")});
    behaviour_->setToolTip(tr("How it fails under too much load."));
    connect(behaviour_, &QComboBox::currentIndexChanged, this, &DemoCard::restart);
    bottleneck_->addItems({tr("Bottleneck: database pool"), tr("Bottleneck: CPU"), tr("Bottleneck: workers"),
                           tr("Bottleneck: in no metric")});
    bottleneck_->setToolTip(tr("What its metrics show as the limit."));
    connect(bottleneck_, &QComboBox::currentIndexChanged, this, &DemoCard::restart);
    for (NumberBox* box : {workers_, service_, queue_}) {
        box->setFixedWidth(72);
        content->addLayout(row({make_label(box->accessibleName(), "muted"), Spacer(), box}, 0));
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
    DemoSettings chosen{.workers = static_cast<int>(workers_->value()),
                        .service_ms = service_->value(),
                        .queue = static_cast<int>(queue_->value()),
                        .ms_per_mb = 100,
                        .bottleneck = static_cast<DemoBottleneck>(bottleneck_->currentIndex())};
    switch (static_cast<Behaviour>(behaviour_->currentIndex())) {
    case Rejects:
        break;
    case RandomWork:
        chosen.service = ServiceTimes::Random;
        break;
    case RateLimit:
        chosen.limit_per_s = 0.75 * chosen.capacity_per_s();
        break;
    case Collapses:
        chosen.slowdown = 1 / chosen.capacity_per_s();
        [[fallthrough]];
    case TimesOut:
        chosen.queue = DemoSettings::longest_queue;
    }
    return chosen;
}

void DemoCard::restart() {
    server_.reset();
    queue_->setEnabled(settings().queue == queue_->value());
    summary_->setText(tr("Takes %1 requests a second.").arg(format_number(settings().capacity_per_s())));
    if (!on_->isChecked()) {
        return;
    }
    auto started = start_demo_server(settings(), port_);
    if (!started) {
        started = start_demo_server(settings(), 0);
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
