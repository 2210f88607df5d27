#include "ui/shell/results_place.h"

#include "ui/kit/widgets.h"
#include "ui/results/errors_page.h"
#include "ui/results/generator_page.h"
#include "ui/results/level_bar.h"
#include "ui/results/linearity_page.h"
#include "ui/results/models_page.h"
#include "ui/results/overview_page.h"
#include "ui/results/recovery_page.h"
#include "ui/results/server_page.h"
#include "ui/results/steps_page.h"
#include "ui/shell/runs_panel.h"
#include "ui/state/workspace.h"

#include <QDialog>
#include <QPlainTextEdit>
#include <QStackedWidget>
#include <QTabWidget>

namespace kneepoint {

ResultsPlace::ResultsPlace(Workspace& workspace)
    : workspace_(workspace), runs_(new RunsPanel(workspace)), pages_(new QTabWidget),
      linearity_(new LinearityPage(workspace)), recovery_(new RecoveryPage(workspace)) {
    pages_->addTab(new OverviewPage(workspace), tr("Overview"));
    pages_->addTab(new StepsPage(workspace), tr("Requests"));
    pages_->addTab(new ErrorsPage(workspace), tr("Errors"));
    pages_->addTab(new ServerPage(workspace), tr("Server"));
    pages_->addTab(new ModelsPage(workspace), tr("Models"));
    pages_->addTab(linearity_, tr("Linearity"));
    pages_->addTab(recovery_, tr("Recovery"));
    pages_->addTab(new GeneratorPage(workspace), tr("Generator"));

    QPushButton* note =
        make_link("note_run", tr("Write a &note…"), tr("It is kept with the run, and shown in its report."));
    QPushButton* restore = make_link("restore_plan", tr("Restore this &plan"),
                                     tr("Open the plan that this run sent, in Design."));
    auto* level = new LevelBar(workspace);
    QWidget* links = make_holder(row({Spacer(), note, restore}));
    auto* corner = new QStackedWidget;
    corner->addWidget(links);
    corner->addWidget(level);
    corner->setContentsMargins(0, 0, 0, 4);
    pages_->setCornerWidget(corner);
    runs_->setFixedWidth(200);
    runs_->setContentsMargins(0, 8, 0, 0);
    setLayout(row({runs_, {pages_, 1}}, 10));

    const auto offer = [=, this] {
        const SharedReport& report = workspace_.chosen_run();
        note->setEnabled(report && report->run.info.state != RunState::Running && !workspace_.is_busy());
        restore->setEnabled(report && !report->run.info.imported);
        corner->setCurrentWidget(workspace_.can_steer() ? level : links);
    };
    connect(&workspace_, &Workspace::results_changed, this, offer);
    connect(note, &QPushButton::clicked, this, &ResultsPlace::ask_for_note);
    connect(restore, &QPushButton::clicked, this, &ResultsPlace::restore_asked);
    offer();
}

void ResultsPlace::ask_for_note() {
    constexpr int longest = 2000;
    QDialog dialog(this);
    dialog.setWindowTitle(tr("A note on this run"));
    auto* text = named(new QPlainTextEdit(workspace_.chosen_run()->run.info.comment), "run_note", tr("Note"));
    text->setPlaceholderText(tr("such as: pool raised from 10 to 20"));
    text->setTabChangesFocus(true);
    text->moveCursor(QTextCursor::End);
    QLabel* fault = make_paragraph(tr("A note may have %1 characters.").arg(longest), "fault");
    QWidget* buttons = make_dialog_buttons(dialog, tr("Keep the note"));
    dialog.setLayout(column({text, fault, buttons}));
    dialog.layout()->setContentsMargins(12, 12, 12, 12);
    dialog.resize(460, 180);
    fault->hide();
    connect(text, &QPlainTextEdit::textChanged, &dialog, [=] {
        fault->setVisible(text->toPlainText().size() > longest);
        buttons->setEnabled(fault->isHidden());
    });
    if (dialog.exec() == QDialog::Accepted) {
        workspace_.comment_on_run(text->toPlainText().trimmed());
    }
}

} // namespace kneepoint
