#include "ui/window/search_dialog.h"

#include "core/plan/limits.h"
#include "ui/number_box.h"
#include "ui/widgets.h"

#include <QDialog>
#include <QFormLayout>
#include <QSettings>

namespace kneepoint {

std::optional<SearchOptions> ask_search_options(QWidget* parent) {
    QSettings settings;
    const double seconds_in_budget = SearchOptions{.seconds = 1}.longest_s();
    QDialog dialog(parent);
    dialog.setWindowTitle(QObject::tr("Find the breaking point"));
    dialog.setMinimumWidth(420);
    auto* ceiling = named(new NumberBox(1, limits::rate_per_s, 3, QObject::tr("VU/s")), "search_ceiling",
                          QObject::tr("Never send more than"));
    ceiling->show_value(settings.value("search/max_rate", 2000).toDouble());
    auto* budget = named(new NumberBox(seconds_in_budget, 3600 * seconds_in_budget, 0, QObject::tr("s")),
                         "search_budget", QObject::tr("Take at most"));
    budget->show_value(settings.value("search/budget_s", SearchOptions().longest_s()).toDouble());

    auto* form = new QFormLayout(&dialog);
    form->addRow(make_paragraph(QObject::tr("Kneepoint raises the load until the server falls behind, then "
                                            "ramps past that to measure it. There is no profile to draw.")));
    for (NumberBox* box : {ceiling, budget}) {
        form->addRow(box->accessibleName(), box);
    }
    form->addRow(make_dialog_buttons(dialog, QObject::tr("Search")));
    dialog.resize(dialog.minimumWidth(), dialog.heightForWidth(dialog.minimumWidth()));
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    settings.setValue("search/max_rate", ceiling->value());
    settings.setValue("search/budget_s", budget->value());
    return SearchOptions{ceiling->value(), budget->value() / seconds_in_budget};
}

} // namespace kneepoint
