#include "ui/profile/editor_card.h"

#include "core/base/files.h"
#include "core/base/format.h"
#include "core/import/profile_table.h"
#include "core/plan/limits.h"
#include "core/plan/shapes.h"
#include "core/plan/validation.h"
#include "core/report/answers.h"
#include "ui/charts/timeline.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/number_box.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/profile/event_dialog.h"
#include "ui/profile/point_table.h"
#include "ui/profile/profile_editor.h"
#include "ui/state/workspace.h"

#include <QButtonGroup>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QMenu>

namespace kneepoint {

EditorCard::EditorCard(Workspace& workspace)
    : workspace_(workspace), editor_(named(new ProfileEditor, "profile_editor", tr("Load profile"))),
      table_(named(new PointTable, "point_table", tr("Points of the profile"))), totals_(make_line_label()),
      fault_(make_paragraph({}, "fault")),
      length_(named(new NumberBox(0.001, limits::duration_s, 3, tr("s")), "length", tr("Length"))),
      peak_(named(new NumberBox(0, limits::level, 3, tr("VU/s")), "peak", tr("Peak"))),
      expected_(named(new NumberBox(0, limits::rate_per_s, 3, tr("VU/s")), "expected", tr("Expected load"))),
      capacity_(
          named(new NumberBox(0.001, limits::rate_per_s, 3, tr("VU/s")), "capacity", tr("Assumed capacity"))),
      rate_(named(new NumberBox(0.001, limits::rate_per_s, 3, tr("VU/s")), "steady_rate", tr("Steady rate"))),
      unit_(named(new QComboBox, "unit", tr("What the curve sets"))),
      scenario_(named(new QComboBox, "drawn_scenario", tr("Whose profile is drawn"))) {
    set_role(*this, "card");
    totals_->setObjectName("totals");
    totals_->setToolTip(tr("A VU is one visit that goes through the steps. Users at once follow from its "
                           "pauses, and from the latency that Try or a run has shown."));
    scenario_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    // A combo box keeps its empty minimum size, so fix the size or a crowded row would squeeze it.
    scenario_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    scenario_->setToolTip(scenario_->accessibleName());
    fault_->setObjectName("profile_fault");
    setLayout(
        column({row({12, scenario_, {make_tools(), 1}}, 0), row({{editor_, 1}, make_table()}, 0),
                row({12, {totals_, 1}}, 0), row({12, {make_settings(), 1}}, 0), row({12, {fault_, 1}}, 0)},
               4));
    layout()->setContentsMargins(2, 8, 10, 6);

    connect(editor_, &ProfileEditor::previewed, &workspace_.document(), &Document::preview);
    connect(editor_, &ProfileEditor::edited, this, &EditorCard::set_profile);
    connect(editor_, &ProfileEditor::selected, table_, &PointTable::select);
    connect(editor_, &ProfileEditor::capacity_dragged, &workspace_, &Workspace::assume_capacity);
    connect(editor_, &ProfileEditor::event_asked, this, &EditorCard::ask_event, Qt::QueuedConnection);

    connect(table_, &PointTable::edited, this, &EditorCard::set_profile);
    connect(table_, &PointTable::selected, editor_, &ProfileEditor::select);
    connect(table_, &PointTable::refused, this,
            [this](const QString& message) { show_text(*fault_, message); });
    connect(scenario_, &QComboBox::activated, this, [this](int index) {
        needs_fitting_ = true;
        workspace_.document().choose(workspace_.document().plan().scenarios.at(index).id);
    });
    connect(&workspace_.document(), &Document::replaced, this, [this] {
        needs_fitting_ = true;
        peak_by_unit_.clear();
        isVisible() ? refresh() : void();
    });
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
        connect(stamp, &QPushButton::clicked, this, [this, shape] {
            const Profile& old = curve();
            set_profile(shape.outline.scaled(old.duration_s() > 0 ? old.duration_s() : 30,
                                             old.peak() > 0 ? old.peak() : 100),
                        shape.title);
        });
        layout->addWidget(stamp);
    }
    unit_->addItems({tr("VU/s"), tr("Users"), tr("Body size")});
    unit_->setToolTip(tr("What the curve sets: the rate, the concurrent users, or the size of the request's "
                         "body at a steady rate."));
    connect(unit_, &QComboBox::activated, this, [this](int index) { set_unit(static_cast<Unit>(index)); });
    layout->addSpacing(12);
    layout->addWidget(unit_);
    layout->addStretch();

    QPushButton* from_table =
        make_link("profile_from_table", tr("From a table…"),
                  tr("Take two columns, of times and levels, from a CSV file or the clipboard."));
    auto* sources = named(new QMenu(this), "profile_sources", from_table->text());
    sources->addAction(tr("&Import a CSV file…"), this, &EditorCard::import_table);
    QAction* paste = sources->addAction(tr("&Paste two columns"), QKeySequence::Paste, this, [this] {
        take_profile(profile_from_table(QGuiApplication::clipboard()->text()), tr("Paste a profile"));
    });
    paste->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(paste);
    connect(from_table, &QPushButton::clicked, this, [from_table, sources] {
        sources->popup(from_table->mapToGlobal(from_table->rect().bottomLeft()));
    });
    layout->addWidget(from_table);
    return make_holder(layout);
}

QWidget* EditorCard::make_settings() {
    length_->setToolTip(tr("Stretches the whole profile to this length."));
    peak_->setToolTip(tr("Scales the whole profile to this peak."));
    expected_->setToolTip(
        tr("The load that you expect in production. The verdict gives the headroom over it."));
    expected_->allow_none(tr("none"));
    capacity_->setToolTip(tr("The capacity that the models assume until a run has measured it."));
    const auto rescale = [this] {
        const Profile& old = curve();
        const double stretch =
            sender() == length_ && old.duration_s() > 0 ? length_->value() / old.duration_s() : 1;
        const double lift =
            sender() == peak_ && old.peak() > 0 && peak_->value() > 0 ? peak_->value() / old.peak() : 1;
        take_profile(old.scaled(stretch, lift), tr("Scale profile"));
    };
    connect(length_, &NumberBox::valueChanged, this, rescale);
    connect(peak_, &NumberBox::valueChanged, this, rescale);
    connect(expected_, &NumberBox::valueChanged, this, [this] {
        workspace_.document().edit(tr("Set expected load"),
                                   [&](Plan& plan) { plan.expected_rate = expected_->optional_value(); });
    });
    connect(capacity_, &NumberBox::valueChanged, &workspace_, &Workspace::assume_capacity);
    connect(rate_, &NumberBox::valueChanged, this, [this] {
        workspace_.document().edit(tr("Set steady rate"), [&](Plan& plan) {
            if (auto* growing = std::get_if<BodySizeLoad>(&plan.load)) {
                growing->rate_per_s = rate_->value();
            }
        });
    });
    QBoxLayout* layout = row({}, 12);
    for (NumberBox* box : {length_, peak_, expected_, capacity_, rate_}) {
        layout->addWidget(make_holder(row({make_label(box->accessibleName(), "caption"), box}, 6)));
    }
    QPushButton* add_event =
        make_link("add_event", tr("+ Add event"),
                  tr("Mark a moment, or run a command at it, and see the dip and the recovery."));
    connect(add_event, &QPushButton::clicked, this,
            [this] { ask_event(std::nullopt, std::floor(length_->value() / 2)); });
    layout->addStretch();
    layout->addWidget(add_event);
    return make_holder(layout);
}

QWidget* EditorCard::make_table() {
    QPushButton* add = make_link("add_point", tr("+ Add point"),
                                 tr("After the chosen row. In the table, Insert adds and Delete removes."));
    connect(add, &QPushButton::clicked, table_, &PointTable::add_point);
    table_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    QWidget* side = make_holder(column({{table_, 1}, row({add, Spacer()})}, 2));
    side->setFixedWidth(140);
    return side;
}

const Profile& EditorCard::curve() const {
    return curve_of(load_of(workspace_.document().plan(), workspace_.document().scenario_index()));
}

void EditorCard::show_scenarios() {
    const Plan& plan = workspace_.document().plan();
    scenario_->setVisible(has_own_loads(plan) && plan.scenarios.size() > 1);
    QStringList names;
    std::ranges::transform(plan.scenarios, std::back_inserter(names), &Node::name);
    // Refill only when the names change, or each update during a run would close the list under the mouse.
    if (scenario_->property("names") != names) {
        scenario_->setProperty("names", names);
        scenario_->clear();
        for (const QString& name : std::as_const(names)) {
            scenario_->addItem(scenario_->fontMetrics().elidedText(name, Qt::ElideMiddle, 84));
            scenario_->setItemData(scenario_->count() - 1, as_html(name), Qt::ToolTipRole);
        }
    }
    scenario_->setCurrentIndex(static_cast<int>(workspace_.document().scenario_index()));
}

void EditorCard::set_profile(const Profile& profile, const QString& name) {
    workspace_.document().edit(
        name, [&](Plan& plan) { curve_of(load_of(plan, workspace_.document().scenario_index())) = profile; });
}

void EditorCard::take_profile(const Result<Profile>& profile, const QString& name) {
    if (!profile) {
        show_text(*fault_, profile.error().message);
        return;
    }
    needs_fitting_ = true;
    set_profile(*profile, name);
}

void EditorCard::import_table() {
    if (const QString path =
            ask_file_to_open(this, tr("Import a profile"), tr("Tables (*.csv *.tsv *.txt);;All files (*)"));
        !path.isEmpty()) {
        workspace_.note_input(path);
        on_disk_thread(
            this, [path] { return read_text_file(path, largest_profile_table).and_then(profile_from_table); },
            [this](const Result<Profile>& profile) { take_profile(profile, tr("Import a profile")); });
    }
}

QString EditorCard::restatement(const Load& load) const {
    const Plan& plan = workspace_.document().plan();
    const auto [size, needs_run] = workspace_.mean_vu();
    const double peak = total_profile(plan).peak();
    const QString total = describe_load(plan).section(" · ", -1);
    if (has_measured_load(plan) || unit_of(load) == Unit::Bytes) {
        return total;
    }
    if (needs_run) {
        return tr("%1. Only a run can tell the requests a second: they depend on conditions.").arg(total);
    }
    if (is_closed(plan)) {
        return size.length_s > 0
                   ? tr("At the peak, %1 users start up to %2 VU/s, which is %3, while the server keeps up.")
                         .arg(format_number(peak), format_number(peak / size.length_s),
                              restated(peak / size.length_s, {size.requests}))
                   : tr("Press Try to see how many requests a second these users send.");
    }
    return tr("At the peak, %1 VU/s is %2  ·  %3").arg(format_number(peak), restated(peak, size), total);
}

void EditorCard::set_unit(Unit unit) {
    needs_fitting_ = true;
    workspace_.document().edit(tr("Change the unit"), [&](Plan& plan) {
        Load& load = load_of(plan, workspace_.document().scenario_index());
        if (unit == unit_of(load)) {
            return;
        }
        const bool in_bytes = unit == Unit::Bytes;
        // The levels would be absurd in the new unit, so the shape gets the peak that it last had there, or a
        // modest one.
        peak_by_unit_[unit_of(load)] = curve().peak();
        const double peak =
            peak_by_unit_.try_emplace(unit, in_bytes              ? 2'000'000
                                            : unit == Unit::Users ? 30
                                                                  : 100)
                .first->second;
        const Profile shape = curve().scaled(1, curve().peak() > 0 ? peak / curve().peak() : 1);
        constexpr double steady_rate_per_s = 50;
        const Load changed = make_load(unit, shape, arrivals_of(load), steady_rate_per_s);
        if (!in_bytes) {
            load = changed;
            return;
        }
        share_load(plan, changed);
        const std::vector<Node*> steps = load_requests(plan);
        if (std::ranges::none_of(steps, [](const Node* step) { return takes_body(step->request()); })) {
            steps.front()->request().method = "POST";
        }
    });
}

void EditorCard::ask_event(std::optional<std::size_t> index, double time_s) {
    if (const auto changed = edit_event(this, workspace_.document().plan(), index, time_s)) {
        workspace_.document().edit(index ? tr("Change event") : tr("Add event"),
                                   [&](Plan& plan) { plan = *changed; });
    }
}

void EditorCard::refresh() {
    const Scene& scene = workspace_.prediction();
    const std::optional<double> expected = workspace_.document().plan().expected_rate;
    const BodySizeLoad* growing = growing_body(scene.plan);
    const bool in_bytes = growing != nullptr;
    const Load& load = load_of(scene.plan, workspace_.document().scenario_index());
    const Profile& curve = curve_of(load);
    const QString unit = label_of(unit_of(load));
    ProfileEditor::View view{.profile = curve, .unit = unit, .events = event_markers(scene.plan)};
    if (scene.capacity) {
        const bool measured = scene.basis != Scene::Basis::Assumed;
        view.capacity = {*scene.capacity, measured ? tr("breaking point") : tr("assumed capacity"),
                         measured ? colour::vermilion : colour::amber, true};
    }
    if (expected && unit_of(scene.plan) == Unit::Rate) {
        view.expected = {*expected, tr("expected load"), colour::muted};
    }
    if (has_own_loads(scene.plan) && scene.plan.scenarios.size() > 1) {
        // These levels apply to all scenarios together, not to the one that is drawn.
        view.capacity.reset();
        view.expected.reset();
    }
    show_scenarios();
    editor_->set_view(std::move(view));
    if (std::exchange(needs_fitting_, false)) {
        editor_->fit_axes();
    }
    table_->set_profile(curve, unit);
    totals_->setText(restatement(load));
    unit_->setCurrentIndex(static_cast<int>(unit_of(load)));
    length_->show_value(curve.duration_s());
    if (peak_->suffix() != ' ' + unit) {
        peak_->setSuffix(' ' + unit);
    }
    peak_->setMinimumWidth(in_bytes ? 130 : 0);
    peak_->show_value(curve.peak());
    rate_->show_value(in_bytes ? std::optional(growing->rate_per_s) : std::nullopt);
    rate_->parentWidget()->setVisible(in_bytes);
    expected_->parentWidget()->setVisible(!in_bytes);
    capacity_->parentWidget()->setVisible(scene.capacity && scene.basis == Scene::Basis::Assumed);
    expected_->show_value(expected);
    capacity_->show_value(workspace_.assumed_capacity());
    const Result<> has_load = check_load(scene.plan);
    show_text(*fault_, has_load ? QString() : has_load.error().message);
}

} // namespace kneepoint
