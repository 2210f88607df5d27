#include "ui/journey/plan_form.h"
#include "ui/journey/plan_pages.h"
#include "ui/journey/tables.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace kneepoint {
namespace {

TableRow monitor_row(const Monitor& monitor) {
    TableRow row{address_of(monitor), monitor.name, monitor.query};
    // The first header is shown, and what the table has no column for stays with the row.
    const auto line = [](const Header& header) { return header.name + ": " + header.value; };
    row << (monitor.headers.empty() ? QString() : line(monitor.headers.front()))
        << (monitor.every_s ? QString::number(*monitor.every_s) : QString());
    std::ranges::transform(monitor.headers | std::views::drop(1), std::back_inserter(row), line);
    return row;
}

Result<Monitor> monitor_of(const TableRow& row) {
    Monitor monitor = monitor_for(row[0]);
    monitor.name = row[1];
    monitor.query = row[2].trimmed();
    monitor.every_s = row.value(4).isEmpty() ? std::nullopt : std::optional(row[4].toDouble());
    for (const QString& line : QStringList(row[3]) + row.mid(5)) {
        const auto header = line.trimmed().isEmpty() ? Result<Header>() : parse_header(line);
        if (!header) {
            return failure_of(header);
        }
        monitor.headers.insert(monitor.headers.end(), header->name.isEmpty() ? 0 : 1, *header);
    }
    return check_monitor(monitor).map([&] { return monitor; });
}

TableRow resource_row(const ResourceRule& rule) {
    return {rule.name,
            QString::number(static_cast<int>(rule.kind)),
            rule.used,
            rule.limit,
            rule.waiting,
            rule.refused,
            rule.throttled,
            rule.depth == make_resource_rule({}, rule.kind).depth ? QString() : QString::number(rule.depth)};
}

Result<ResourceRule> resource_of(const TableRow& row) {
    ResourceRule rule = make_resource_rule(row[0], static_cast<ResourceKind>(row[1].toInt()));
    qsizetype column = 2;
    for (const auto& [key, figure] : resource_figures) {
        rule.*figure = row.value(column++).trimmed();
    }
    rule.depth = row.value(column).isEmpty() ? rule.depth : row[column].toInt();
    return check_resource_rule(rule).map([&] { return rule; });
}

/// A table with one row for each item of a list of the plan.
template <typename Item>
RowTable* add_list_table(PlanForm& form, const PlanForm::Field& field, std::vector<TableColumn> columns,
                         std::vector<Item> Plan::*list, TableRow (*row_of)(const Item&),
                         Result<Item> (*item_of)(const TableRow&)) {
    return form.add_table(
        field, std::move(columns),
        [=](const Plan& plan) {
            TableRows rows;
            std::ranges::transform(plan.*list, std::back_inserter(rows), row_of);
            return rows;
        },
        [=](Plan& plan, const TableRows& rows) {
            (plan.*list).clear();
            return each_row(rows, [&](const TableRow& row) {
                return item_of(row).map([&](const Item& item) { (plan.*list).push_back(item); });
            });
        });
}

/// Reads each source for a second, and says what it found.
void add_monitor_check(PlanForm& form) {
    QPushButton* check = make_button("check_monitors", QObject::tr("Check the monitors"),
                                     QObject::tr("Read each one now, with no load."));
    QLabel* found = named(make_paragraph(), "monitors_found", QObject::tr("What the monitors found"));
    found->hide();
    form.add_row(column({row({check, Spacer()}), found}));
    form.keep_showing([check](const Plan& plan) { check->setEnabled(!plan.monitors.empty()); });
    QObject::connect(check, &QPushButton::clicked, &form, [&form] {
        emit form.workspace().leave_to_send_asked([&form] { form.workspace().check_monitors(); });
    });
    QObject::connect(&form.workspace(), &Workspace::monitors_checked, found,
                     [found](const QString& text) { show_text(*found, text); });
    QObject::connect(&form.workspace().document(), &Document::replaced, found, &QWidget::hide);
}

void add_monitor_fields(PlanForm& form) {
    form.add_note(QObject::tr("Watch the server during a run, and Kneepoint names the resource that fills. "
                              "Give a page of Prometheus "
                              "metrics, the status page of nginx or PHP-FPM, or the id of a process or the "
                              "folder of a cgroup on this machine."));
    add_list_table(form, {"monitor", QObject::tr("Monitors")},
                   {{.title = QObject::tr("URL, process id or cgroup"),
                     .kind = TableColumn::Kind::Template,
                     .stretch = 4,
                     .hint = fixed_hint("http://localhost:9100/metrics")},
                    {.title = QObject::tr("Name"), .hint = fixed_hint(QObject::tr("optional"))},
                    {.title = QObject::tr("Query"),
                     .hint = fixed_hint(QObject::tr(R"(for a Prometheus server, such as {job="shop"})")),
                     .is_extra = true},
                    {.title = QObject::tr("Header"),
                     .kind = TableColumn::Kind::Template,
                     .hint = fixed_hint("Authorization: Bearer ${env:TOKEN}"),
                     .is_extra = true}},
                   &Plan::monitors, monitor_row, monitor_of);
    add_monitor_check(form);
}

void add_own_resource_fields(PlanForm& form) {
    form.add_note(QObject::tr("Common servers and exporters are known already. Add a pool or a queue that "
                              "only your application reports."));
    add_list_table(form, {"resources", QObject::tr("Resources")},
                   {{.title = QObject::tr("Name"), .hint = fixed_hint(QObject::tr("the mail pool"))},
                    {.title = QObject::tr("Kind"),
                     .kind = TableColumn::Kind::Choice,
                     .stretch = 1,
                     .choices = fixed_choices(resource_kind_keys)},
                    {.title = QObject::tr("In use"), .hint = fixed_hint("mail_pool_busy")},
                    {.title = QObject::tr("Limit"), .hint = fixed_hint("mail_pool_size")},
                    {.title = QObject::tr("Waiting"), .hint = fixed_hint("mail_pool_waiting")}},
                   &Plan::resources, resource_row, resource_of);
}

} // namespace

QWidget* make_monitors_card(Workspace& workspace) {
    return make_form_card(workspace, QObject::tr("Monitors"), add_monitor_fields);
}

QWidget* make_resources_card(Workspace& workspace) {
    return make_form_card(workspace, QObject::tr("Your own resources"), add_own_resource_fields);
}

} // namespace kneepoint
