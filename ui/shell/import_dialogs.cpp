#include "ui/shell/import_dialogs.h"

#include "core/import/import_wording.h"
#include "ui/kit/widgets.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QTextBrowser>

namespace kneepoint {

std::optional<JtlOptions> ask_jtl_options(QWidget* parent) {
    QDialog dialog(parent);
    dialog.setWindowTitle(QObject::tr("Import JMeter results"));
    auto* unit = named(new QComboBox, "jtl_unit", QObject::tr("Judge them as"));
    unit->addItems({QObject::tr("Users, if the file has thread counts"), QObject::tr("Arrivals, in VU/s"),
                    QObject::tr("Concurrent users")});
    auto* stamps = named(new QComboBox, "jtl_timestamps", QObject::tr("A timestamp is"));
    stamps->addItems({QObject::tr("As the file shows, or else the start"), QObject::tr("The sample's start"),
                      QObject::tr("The sample's end")});
    auto* form = new QFormLayout(&dialog);
    form->addRow(
        make_paragraph(QObject::tr("The results become a run, with its charts, models and verdict.")));
    for (QComboBox* box : {unit, stamps}) {
        form->addRow(box->accessibleName(), box);
    }
    form->addRow(make_dialog_buttons(dialog, QObject::tr("Import")));
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    JtlOptions options;
    if (unit->currentIndex() > 0) {
        options.as = static_cast<Unit>(unit->currentIndex() - 1);
    }
    if (stamps->currentIndex() > 0) {
        options.timestamps = static_cast<JtlOptions::Stamps>(stamps->currentIndex() - 1);
    }
    return options;
}

QString import_report(const ImportedPlan& imported) {
    QStringList correlations;
    std::ranges::transform(imported.correlations, std::back_inserter(correlations), sentence_for);
    QString html;
    for (const auto& [title, sentences] :
         {std::pair(QObject::tr("Taken from responses"), correlations),
          {QObject::tr("Looks dynamic, and has no source"), imported.unresolved},
          {QObject::tr("Not carried over"), imported.unsupported},
          {QObject::tr("Worth knowing"), imported.notes}}) {
        html += sentences.isEmpty() ? QString() : "<h4>" + title + "</h4>";
        for (const QString& sentence : sentences) {
            html += as_html(sentence);
        }
    }
    return html;
}

void show_import_notes(QWidget* parent, const ImportedPlan& imported) {
    const QString html = import_report(imported);
    if (html.isEmpty()) {
        return;
    }
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Imported"));
    auto* text = named(new QTextBrowser, "import_notes", QObject::tr("What was left out or converted"));
    text->setHtml(html);
    text->setFrameShape(QFrame::NoFrame);
    text->document()->setDocumentMargin(10);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    dialog->setLayout(column({make_paragraph(QObject::tr(
                                  "Nothing was sent. Read the plan's URLs and its load before you run it.")),
                              text, buttons}));
    dialog->layout()->setContentsMargins(12, 12, 12, 12);
    dialog->resize(620, 380);
    dialog->open();
}

} // namespace kneepoint
