#include "ui/shell/search_dialog.h"

#include "core/plan/limits.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"

#include <QDialog>
#include <QFormLayout>
#include <QSettings>

namespace kneepoint {

std::optional<SearchOptions> ask_search_options(QWidget* parent, double vu_length_s, double proposed_ceiling,
                                                const QString& known) {
    QSettings settings;
    const double seconds_in_budget = SearchOptions{.seconds = 1}.longest_s();
    // The remembered budget excludes this time for the VUs' length, so that it also suits a plan with longer
    // VUs.
    const double for_vus_s = SearchOptions{.seconds = 0, .vu_length_s = vu_length_s}.longest_s();
    QDialog dialog(parent);
    dialog.setWindowTitle(QObject::tr("Find the breaking point"));
    dialog.setMinimumWidth(420);
    auto* ceiling = named(new NumberBox(1, limits::rate_per_s, 3, QObject::tr("VU/s")), "search_ceiling",
                          QObject::tr("Never send more than"));
    ceiling->show_value(proposed_ceiling);
    auto* budget = named(new NumberBox(for_vus_s + seconds_in_budget, for_vus_s + 3600 * seconds_in_budget, 0,
                                       QObject::tr("s")),
                         "search_budget", QObject::tr("Take at most"));
    budget->show_value(for_vus_s + settings.value("search/budget_s", SearchOptions().longest_s()).toDouble());

    auto* form = new QFormLayout(&dialog);
    form->addRow(
        make_paragraph(QObject::tr("Kneepoint raises the load until the server falls behind, then "
                                   "ramps past that to measure it. Your drawn profile stays as it is.") +
                       ' ' + known));
    for (NumberBox* box : {ceiling, budget}) {
        form->addRow(box->accessibleName(), box);
    }
    form->addRow(make_dialog_buttons(dialog, QObject::tr("Search")));
    dialog.resize(dialog.minimumWidth(), dialog.heightForWidth(dialog.minimumWidth()));
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }

    settings.setValue("search/budget_s", budget->value() - for_vus_s);
    return SearchOptions{ceiling->value(),
                         (budget->value() - for_vus_s) / seconds_in_budget,
                         budget->value(),
                         {},
                         vu_length_s};
}

} // namespace kneepoint
