#include "ui/results/level_bar.h"

#include "core/base/format.h"
#include "ui/kit/number_box.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

namespace kneepoint {

LevelBar::LevelBar(Workspace& workspace) {
    auto* level = named(new NumberBox(0, 1, 3), "level_now", tr("Level now"));
    level->setFixedWidth(120);
    level->setToolTip(tr("A level that you set here is held to the end. The plan stays as it is."));
    QPushButton* less = make_button("level_down", "−", tr("A tenth less"));
    QPushButton* more = make_button("level_up", "+", tr("A tenth more"));
    for (QPushButton* sign : {less, more}) {
        sign->setAccessibleName(sign->toolTip());
    }
    QPushButton* back = make_link("follow_drawing", tr("Follow the drawing"));
    // A click disables it, which would pass the focus on to the URL.
    back->setFocusPolicy(Qt::TabFocus);
    setLayout(row({make_label(level->accessibleName(), "caption"), less, level, more, back}, 6));

    const auto level_now = [&workspace] {
        const Run& run = workspace.scene().report->run;
        const double exact =
            workspace.manual_level().value_or(curve_of(run.plan.load).level_at(run.info.duration_s));
        return exact >= 10 || is_closed(run.plan) ? std::round(exact) : exact;
    };
    const auto step = [&workspace, level_now](int sign) {
        const double from = level_now();
        workspace.set_manual_level(std::max(0.0, from + sign * std::max(1.0, std::round(from / 10))));
    };
    connect(level, &NumberBox::valueChanged, &workspace, &Workspace::set_manual_level);
    connect(less, &QPushButton::clicked, this, [step] { step(-1); });
    connect(more, &QPushButton::clicked, this, [step] { step(1); });
    connect(back, &QPushButton::clicked, this, [&workspace] { workspace.set_manual_level(std::nullopt); });
    connect(&workspace, &Workspace::changed, this, [=, &workspace] {
        if (!workspace.can_steer()) {
            return;
        }
        back->setEnabled(workspace.manual_level().has_value());
        if (!level->hasFocus()) {
            const Unit unit = unit_of(workspace.scene().plan);
            const QSignalBlocker quiet(level);
            level->setMaximum(highest_level(unit));
            level->setSuffix(' ' + label_of(unit));
            level->show_value(level_now());
        }
    });
}

} // namespace kneepoint
