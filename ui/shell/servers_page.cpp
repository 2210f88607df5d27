#include "ui/shell/servers_page.h"

#include "core/cluster/discovery_output.h"
#include "core/report/agents_output.h"
#include "ui/journey/plan_pages.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/number_box.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/shell/endpoint_card.h"
#include "ui/state/workspace.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSettings>
#include <QTimer>

namespace kneepoint {

ServersPage::ServersPage(Workspace& workspace, QWidget* demo)
    : workspace_(workspace), use_(named(new QCheckBox(tr("Run sends from agents, and not from this machine")),
                                        "use_agents", tr("Send from agents"))),
      count_(named(new NumberBox(0, cluster::max_agents, 0), "agent_count", tr("How many"))),
      status_(make_paragraph(tr("Press Find agents to see which ones respond."))),
      discovered_(new TableView("discovered_agents", tr("Agents"))) {
    status_->setObjectName("agents_status");
    connection_ = make_connection_card();
    QWidget* endpoint = make_endpoint_card(workspace);
    demo->setFixedWidth(280);
    endpoint->setFixedWidth(280);
    QWidget* agents =
        make_card(column({make_label(tr("Agents on this NATS server"), "title"), status_, discovered_}));
    setLayout(column({make_scroller(
        make_holder(row({column({demo, endpoint, Spacer()}),
                         {column({make_monitors_card(workspace), make_resources_card(workspace),
                                  row({connection_, {column({agents, Spacer()}), 1}}), Spacer()}),
                          1}})))}));

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this] {
        if (is_watching_ && (isVisible() || workspace_.uses_agents())) {
            look();
        }
    });
    timer->start(2000);
    connect(&workspace_, &Workspace::results_changed, this, [this, demo, endpoint] {
        for (QWidget* card : {connection_, demo, endpoint}) {
            card->setEnabled(!workspace_.is_busy());
        }
    });
}

QWidget* ServersPage::make_connection_card() {
    auto* form = new QFormLayout;
    for (const auto& [name, label] : {std::pair("nats_url", tr("NATS server")),
                                      {"nats_token_file", tr("Token file")},
                                      {"nats_creds", tr("Credentials file")},
                                      {"nats_ca", tr("CA file")},
                                      {"nats_cert", tr("Client certificate")},
                                      {"nats_key", tr("Client key")}}) {
        auto* field =
            named(new QLineEdit(QSettings().value(QString("agents/") + name).toString()), name, label);

        field->setPlaceholderText(fields_.empty() ? "tls://host:4222" : tr("none"));
        form->addRow(label, field);
        if (!fields_.empty()) {
            add_file_chooser(*field);
        }
        fields_.push_back(field);
        connect(field, &QLineEdit::textChanged, this, [this] {
            is_watching_ = false;
            apply();
        });
        connect(field, &QLineEdit::returnPressed, this, &ServersPage::look);
    }
    count_->allow_none(tr("all that are idle"));
    count_->setAlignment(Qt::AlignLeft);
    form->addRow(count_->accessibleName(), count_);
    QPushButton* find = make_button("find_agents", tr("Find agents"));
    connect(find, &QPushButton::clicked, this, &ServersPage::look);
    connect(use_, &QCheckBox::toggled, this, &ServersPage::apply);
    connect(use_, &QCheckBox::toggled, this, [this](bool is_used) {
        if (is_used) {
            look();
        }
    });
    connect(count_, &NumberBox::valueChanged, this, &ServersPage::apply);
    QFrame* card = make_card(column(
        {make_label(tr("Load from many machines"), "title"),
         make_paragraph(
             tr("When this machine is the limit, start \"nats-server\" on one machine and \"kneepoint agent "
                "--nats URL\" on each of the others. They split the drawn profile, and you see one result.")),
         form, use_, row({find, Spacer()}),
         make_paragraph(tr("Try and the experiments still send from this machine. Without "
                           "a token file, KNEEPOINT_NATS_TOKEN is used. No token or password is remembered."),
                        "caption")}));
    card->setFixedWidth(400);
    return card;
}

NatsOptions ServersPage::nats() const {
    const auto text = [this](std::size_t index) { return fields_.at(index)->text().trimmed(); };
    return {text(0), text(1), text(2), text(3), text(4), text(5)};
}

void ServersPage::apply() {
    for (const QLineEdit* field : fields_) {
        // A URL is remembered once it has worked: half typed, its password would pass for the host.
        if (field != fields_.front() || field->text().isEmpty()) {
            QSettings().setValue("agents/" + field->objectName(), field->text());
        }
    }
    workspace_.use_agents(
        use_->isChecked() ? std::optional(cluster::Options{nats(), count_->optional_value()}) : std::nullopt);
}

void ServersPage::look() {
    if (!looking_.is_busy()) {
        looking_.start([this, options = nats()](const StopFlag&) {
            const auto agents =
                Bus::connect(options).map([](const auto& bus) { return cluster::discover_agents(*bus); });
            return [this, agents, url = options.shown_url()] {
                if (agents) {
                    QSettings().setValue("agents/nats_url", url);
                }
                show_agents(agents);
            };
        });
    }
}

void ServersPage::show_agents(const Result<std::vector<cluster::SeenAgent>>& agents) {
    is_watching_ = is_watching_ || agents;
    const std::vector<cluster::SeenAgent> seen = agents.value_or(std::vector<cluster::SeenAgent>());
    const auto free = std::ranges::count_if(seen, cluster::is_free, &cluster::SeenAgent::status);
    status_->setText(!agents        ? agents.error().message
                     : seen.empty() ? tr("NATS responds, but no agent does.")
                                    : tr("%1 of %2 are free.").arg(free).arg(seen.size()));
    set_role(*status_, agents ? "muted" : "fault");
    discovered_->show_table(agents_table(seen));
    workspace_.agents_variables.clear();
    for (const cluster::SeenAgent& agent : seen) {
        workspace_.agents_variables += agent.status.allowed_variables;
    }
}

} // namespace kneepoint
