#include "ui/shell/top_bar.h"

#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QTabBar>

namespace kneepoint {

TopBar::TopBar(Workspace& workspace, QMenu& export_menu, QMenu& experiments)
    : workspace_(workspace), name_(make_line_label("title")),
      environment_(named(new QComboBox, "environment", tr("Environment"))),
      places_(named(new QTabBar, "places", tr("Places"))), try_(make_button("try_once", {})),
      run_(make_button("run", {})),
      experiments_(named(make_button("", "▾", tr("Find the breaking point, and other experiments")),
                         "experiments", tr("Experiments"))) {
    setObjectName("top_bar");
    places_->setDrawBase(false);
    places_->setExpanding(false);
    places_->setUsesScrollButtons(false);
    environment_->setToolTip(tr("The set of variables to use. The Data page has them."));
    environment_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    environment_->setMaximumWidth(200);
    run_->setMinimumWidth(96);
    experiments_->setMenu(&experiments);
    QPushButton* export_button =
        make_button("export", tr("Export"), tr("Write a report, this page's charts, or CSV"));
    export_button->setMenu(&export_menu);
    // Both sides take the same width, which keeps the places in the middle.
    QWidget* left = make_holder(row({name_, environment_, Spacer()}, 12));
    QWidget* right = make_holder(row({Spacer(), export_button, try_, row({run_, experiments_}, 1)}));
    for (QWidget* side : {left, right}) {
        side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    right->setMinimumWidth(380);
    setLayout(row({{left, 1}, places_, {right, 1}}));
    layout()->setContentsMargins(14, 2, 12, 6);

    connect(environment_, &QComboBox::activated, this, [this](int index) {
        workspace_.document().edit(tr("Choose an environment"), [&](Plan& plan) {
            plan.environment = index == 0 ? QString() : plan.environments.at(index - 1).name;
        });
    });
    connect(try_, &QPushButton::clicked, this,
            [this] { workspace_.trial().is_busy() ? workspace_.trial().stop() : emit try_asked(); });
    connect(run_, &QPushButton::clicked, this,
            [this] { workspace_.is_busy() ? workspace_.stop() : emit run_asked(); });
    connect(&workspace_, &Workspace::changed, this, &TopBar::refresh);
    refresh();
}

void TopBar::focus_run() {
    run_->setFocus();
}

void TopBar::refresh() {
    const Document& document = workspace_.document();
    const Plan& plan = document.plan();
    name_->setText((plan.name.isEmpty() ? document.name() : plan.name).simplified());
    QStringList names{tr("No environment")};
    std::ranges::transform(plan.environments, std::back_inserter(names), &Environment::name);
    // Refill only when the names change, or each update during a run would close the list under the mouse.
    if (environment_->property("names") != names) {
        environment_->setProperty("names", names);
        environment_->clear();
        environment_->addItems(names);
    }
    environment_->setCurrentIndex(
        plan.environment.isEmpty() ? 0 : static_cast<int>(names.indexOf(plan.environment, 1)));
    environment_->setVisible(names.size() > 1 || !plan.environment.isEmpty());

    const bool busy = workspace_.is_busy();
    try_->setEnabled(!busy);
    try_->setText(workspace_.trial().is_busy() ? tr("Cancel") : tr("Try"));
    try_->setToolTip(tr("Send each scenario once, and show the responses (Ctrl+T)"));
    experiments_->setEnabled(!busy);
    set_role(*experiments_, "primary");
    run_->setText(workspace_.is_stopping()   ? tr("Stopping…")
                  : busy                     ? tr("■  Stop")
                  : workspace_.uses_agents() ? tr("▶  Run on agents")
                                             : tr("▶  Run"));
    run_->setToolTip(busy ? tr("End the run and keep its results (Ctrl+.)")
                          : tr("Send the drawn load (Ctrl+R)"));
    set_role(*run_, busy ? "stop" : "primary");
}

} // namespace kneepoint
