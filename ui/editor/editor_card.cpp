#include "ui/editor/editor_card.h"

#include "core/plan/limits.h"
#include "core/plan/shapes.h"
#include "ui/editor/point_table.h"
#include "ui/editor/profile_editor.h"
#include "ui/state/workspace.h"
#include "ui/theme.h"
#include "ui/widgets.h"

#include <QButtonGroup>

namespace kneepoint {
namespace {

QWidget* holding(QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

} // namespace

EditorCard::EditorCard(Workspace& workspace)
    : workspace_(workspace), editor_(named(new ProfileEditor, "profile_editor", tr("Load profile"))),
      table_(named(new PointTable, "point_table", tr("Points of the profile"))),
      totals_(make_label({}, "muted")), fault_(make_paragraph({}, "fault")),
      length_(named(new NumberBox(0.001, limits::duration_s, 3, tr("s")), "length", tr("Length"))),
      peak_(named(new NumberBox(0, limits::rate_per_s, 3, tr("VU/s")), "peak", tr("Peak"))),
      expected_(named(new NumberBox(0, limits::rate_per_s, 3, tr("VU/s")), "expected", tr("Expected load"))),
      capacity_(named(new NumberBox(0.001, limits::rate_per_s, 3, tr("VU/s")), "capacity",
                      tr("Assumed capacity"))) {
    set_role(*this, "card");
    totals_->setObjectName("totals");
    totals_->setMinimumWidth(1);
    fault_->setObjectName("profile_fault");
    locked_during_run_ = {make_tools(), make_settings(), make_table()};
    QBoxLayout* top =
        row({12, make_label(tr("Load profile"), "title"), 8, locked_during_run_[0], Stretch(), totals_});
    setLayout(
        row({{column({top, {editor_, 1}, row({12, locked_during_run_[1]}), row({12, {fault_, 1}})}, 2), 1},
             locked_during_run_[2]},
            12));
    layout()->setContentsMargins(2, 8, 10, 6);

    connect(editor_, &ProfileEditor::previewed, &workspace_.document(), &Document::preview);
    connect(editor_, &ProfileEditor::edited, this, &EditorCard::set_profile);
    connect(editor_, &ProfileEditor::selected, table_, &PointTable::select);
    connect(editor_, &ProfileEditor::capacity_dragged, &workspace_, &Workspace::assume_capacity);
    connect(table_, &PointTable::edited, this, &EditorCard::set_profile);
    connect(table_, &PointTable::selected, editor_, &ProfileEditor::select);
    connect(table_, &PointTable::refused, this,
            [this](const QString& message) { show_text(*fault_, message); });
    connect(&workspace_, &Workspace::changed, this, &EditorCard::refresh);
    refresh();
}

QWidget* EditorCard::make_tools() {
    QPushButton* points =
        make_button("points", tr("Points"),
                    tr("Click to add a point and drag to move one. Shift turns snapping off.\n"
                       "Arrows nudge, Page Down picks the next, Delete removes and Esc cancels."));
    QPushButton* pencil = make_button("pencil", tr("Pencil"), tr("Draw the load freehand."));
    auto* tools = new QButtonGroup(this);
    for (QPushButton* tool : {points, pencil}) {
        tool->setCheckable(true);
        tools->addButton(tool);
    }
    points->setChecked(true);
    connect(pencil, &QPushButton::toggled, this, [this](bool on) {
        editor_->set_tool(on ? ProfileEditor::Tool::Pencil : ProfileEditor::Tool::Points);
    });
    QBoxLayout* layout = row({points, pencil, 12}, 4);
    for (const auto& shape : shapes()) {
        QPushButton* stamp = make_button(qPrintable(shape.title.toLower()), shape.title, shape.purpose);
        connect(stamp, &QPushButton::clicked, this, [this, &shape] {
            const Profile& old = workspace_.document().plan().profile;
            set_profile(shape.outline.scaled(old.duration_s() > 0 ? old.duration_s() : 30,
                                             old.peak() > 0 ? old.peak() : 100),
                        shape.title);
        });
        layout->addWidget(stamp);
    }
    return holding(layout);
}

QWidget* EditorCard::make_settings() {
    length_->setToolTip(tr("Stretches the whole profile to this length."));
    peak_->setToolTip(tr("Scales the whole profile to this peak."));
    expected_->setToolTip(
        tr("The load that you expect in production. The verdict gives the headroom over it."));
    expected_->allow_none(tr("none"));
    capacity_->setToolTip(tr("The capacity that the models assume until a run has measured it."));
    const auto rescale = [this] {
        const Profile& old = workspace_.document().plan().profile;
        const double stretch =
            sender() == length_ && old.duration_s() > 0 ? length_->value() / old.duration_s() : 1;
        const double lift =
            sender() == peak_ && old.peak() > 0 && peak_->value() > 0 ? peak_->value() / old.peak() : 1;
        set_profile(old.scaled(stretch, lift), tr("Scale profile"));
    };
    connect(length_, &NumberBox::valueChanged, this, rescale);
    connect(peak_, &NumberBox::valueChanged, this, rescale);
    connect(expected_, &NumberBox::valueChanged, this, [this] {
        workspace_.document().edit(tr("Set expected load"),
                                   [&](Plan& plan) { plan.expected_rate = expected_->optional_value(); });
    });
    connect(capacity_, &NumberBox::valueChanged, &workspace_, &Workspace::assume_capacity);
    QBoxLayout* layout = row({}, 6);
    for (NumberBox* box : {length_, peak_, expected_, capacity_}) {
        layout->addWidget(make_label(box->accessibleName(), "caption"));
        layout->addWidget(box);
        layout->addSpacing(10);
    }
    layout->addStretch();
    return holding(layout);
}

QWidget* EditorCard::make_table() {
    QPushButton* add = make_button("add_point", tr("+ Add point"),
                                   tr("After the chosen row. In the table, Insert adds and Delete removes."));
    set_role(*add, "link");
    connect(add, &QPushButton::clicked, table_, &PointTable::add_point);
    table_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    QWidget* side = holding(column({{table_, 1}, row({add, Stretch()})}, 2));
    side->setFixedWidth(170);
    return side;
}

void EditorCard::set_profile(const Profile& profile, const QString& name) {
    workspace_.document().edit(name, [&](Plan& plan) { plan.profile = profile; });
}

void EditorCard::refresh() {
    const Scene& scene = workspace_.scene();
    const std::optional<double> expected = workspace_.document().plan().expected_rate;
    ProfileEditor::View view{.profile = scene.profile, .locked = workspace_.is_busy()};
    if (scene.capacity) {
        const bool measured = scene.basis == Scene::Basis::Fitted;
        view.capacity = {*scene.capacity, measured ? tr("breaking point") : tr("assumed capacity"),
                         measured ? colour::vermilion : colour::amber, !scene.report};
    }
    if (expected) {
        view.expected = {*expected, tr("expected load"), colour::muted};
    }
    if (scene.report && view.locked) {
        view.markers.push_back({scene.report->run.info.duration_s, {}, colour::muted, Qt::SolidLine});
    }
    for (QWidget* widget : locked_during_run_) {
        widget->setEnabled(!view.locked);
    }
    editor_->set_view(std::move(view));
    table_->set_profile(scene.profile);
    totals_->setText(describe(scene.profile));
    length_->show_value(scene.profile.duration_s());
    peak_->show_value(scene.profile.peak());
    expected_->show_value(expected);
    capacity_->show_value(workspace_.assumed_capacity());
    const Result<> has_load = check_has_load(scene.profile);
    show_text(*fault_, has_load ? QString() : has_load.error().message);
}

} // namespace kneepoint
