#include "ui/journey/data_files.h"

#include "core/base/format.h"
#include "ui/kit/file_dialogs.h"
#include "ui/kit/table_view.h"
#include "ui/kit/widgets.h"
#include "ui/state/workspace.h"

#include <QComboBox>
#include <QRegularExpression>

namespace kneepoint {

DataFiles::DataFiles(Workspace& workspace)
    : workspace_(workspace), files_(named(new QComboBox, "data_files", tr("Which data file"))),
      remove_(make_link("remove_data", tr("Remove"))),
      form_(new PlanForm(
          workspace,
          [](const Plan& plan) { return plan.data.empty() ? std::nullopt : std::optional(NodeId::None); })),
      status_(make_paragraph()), rows_(new TableView("data_rows", tr("The first rows"))) {
    status_->setObjectName("data_status");
    files_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QPushButton* add = make_button("add_data", tr("&Add a CSV file…"));
    add_dealing_fields();
    add_reading_fields();
    setLayout(column({row({make_label(tr("Data files"), "title"), {files_, 100}, Spacer(), remove_, add}),
                      status_, rows_, form_, Spacer()}));
    form_->hide();

    connect(add, &QPushButton::clicked, this, &DataFiles::add_file);
    connect(remove_, &QPushButton::clicked, this, [this] {
        workspace_.document().edit(tr("Remove a data file"), [this](Plan& plan) {
            plan.data.erase(plan.data.begin() + static_cast<std::ptrdiff_t>(index_in(plan)));
        });
    });
    connect(files_, &QComboBox::activated, this, [this](int index) {
        shown_ = index;
        form_->invalidate();
        invalidate();
    });
    connect(&workspace_.document(), &Document::changed, this, &DataFiles::invalidate);
    connect(&workspace_.data(), &DataPreviews::changed, this, &DataFiles::invalidate);
}

void DataFiles::add_file() {
    if (const QString path =
            ask_file_to_open(this, tr("Add a data file"), tr("Tables (*.csv *.tsv *.txt);;All files (*)"));
        !path.isEmpty()) {
        shown_ = workspace_.document().plan().data.size();
        workspace_.document().edit(tr("Add a data file"), [&](Plan& plan) { plan.data.push_back({path}); });
    }
}

void DataFiles::add_dealing_fields() {
    using Order = DataSource::Order;
    form_->add_file({"data.file", tr("File")}, in_file(&DataSource::file));
    const auto order = in_file(&DataSource::order);
    form_->add_choice(
        {"data.order", tr("Rows go")},
        {tr("In order, and then from the top again"), tr("At random"), tr("In order, each only once")},
        Binding<Order>{order.get, [this](Plan& plan, Order chosen) {
                           DataSource& source = plan.data.at(index_in(plan));
                           source.order = chosen;
                           source.user_leaves = source.user_leaves && chosen == Order::Unique;
                           source.end_value = chosen == Order::Unique ? source.end_value : std::nullopt;
                       }});
    form_->only_while([order](const Plan& plan) { return order.get(plan) == Order::Unique; },
                      [&] {
                          form_->add_choice({"data.at_end", tr("When they are used up")},
                                            {tr("The run ends"), tr("The user leaves")},
                                            in_file(&DataSource::user_leaves));
                      });
    const auto per = in_file(&DataSource::per);
    form_->add_choice(
        {"data.per", tr("A new row for")},
        {tr("Each VU, but a signed-in user keeps its own"), tr("Each VU"), tr("Each concurrent user"),
         tr("Each use")},
        Binding<int>{
            [per](const Plan& plan) { return per.get(plan) ? 1 + static_cast<int>(*per.get(plan)) : 0; },
            [per](Plan& plan, int index) {
                per.set(plan,
                        index == 0 ? std::nullopt : std::optional(static_cast<DataSource::Per>(index - 1)));
            }});
    form_->add_choice({"data.cursor", tr("Read from the top by")},
                      {tr("The whole plan"), tr("Each scenario"), tr("Each user")},
                      in_file(&DataSource::cursor));
}

void DataFiles::add_reading_fields() {
    const auto columns = in_file(&DataSource::columns);
    form_->add_line(
        {"data.columns", tr("Column names"), tr("only for a file with no header, as in: user, password")},
        {[columns](const Plan& plan) { return columns.get(plan).join(", "); },
         [columns](Plan& plan, const QString& text) {
             columns.set(plan, text.trimmed().split(QRegularExpression(R"(\s*[,;]\s*)"), Qt::SkipEmptyParts));
         }});
    const auto separator = in_file(&DataSource::separator);
    constexpr std::array<std::optional<char>, 6> separators{std::nullopt, ',', ';', '\t', '|', ' '};
    form_->add_choice(
        {"data.separator", tr("Separator")},
        {tr("Automatic"), tr("Comma"), tr("Semicolon"), tr("Tab"), tr("Bar"), tr("Space")},
        Binding<int>{[=](const Plan& plan) {
                         return static_cast<int>(std::ranges::find(separators, separator.get(plan)) -
                                                 separators.begin());
                     },
                     [=](Plan& plan, int index) { separator.set(plan, separators.at(index)); }});
    form_->add_line({"data.encoding", tr("Encoding"), tr("UTF-8, or such as windows-1252")},
                    in_file(&DataSource::encoding));
    form_->also_answer_for("data");
}

void DataFiles::showEvent(QShowEvent* event) {
    workspace_.data().read_again();
    Page::showEvent(event);
}

void DataFiles::refresh() {
    const Plan& plan = workspace_.document().plan();
    files_->clear();
    for (const DataSource& source : plan.data) {
        files_->addItem(name_of(source));
    }
    files_->setVisible(plan.data.size() > 1);
    files_->setCurrentIndex(static_cast<int>(index_in(plan)));
    remove_->setVisible(!plan.data.empty());

    const Result<DataPreview>* preview =
        plan.data.empty() ? nullptr : workspace_.data().of(plan.data[index_in(plan)]);
    if (preview == nullptr && !plan.data.empty()) {
        return;
    }
    TextTable table = preview != nullptr && *preview ? (*preview)->first_rows : TextTable();
    for (QString& column : table.header) {
        column = "${" + column + '}';
    }
    rows_->show_table(table);
    set_role(*status_, preview != nullptr && !*preview ? "fault" : "muted");
    status_->setText(preview == nullptr ? tr("A CSV file gives each VU values of its own, such as a user "
                                             "name and a password. Its columns become variables.")
                     : !*preview        ? preview->error().message
                                 : (tr("Rows: %1. They start as below; passwords and tokens are hidden here.")
                                        .arg(format_count(static_cast<qint64>((*preview)->rows))) +
                                    ' ' + (*preview)->warnings.join(' '))
                                       .trimmed());
}

} // namespace kneepoint
