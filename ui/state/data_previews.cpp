#include "ui/state/data_previews.h"

#include "core/plan/data_table.h"
#include "core/plan/given_names.h"
#include "core/plan/masking.h"
#include "core/plan/secret_finder.h"
#include "ui/state/background.h"
#include "ui/state/document.h"

namespace kneepoint {
namespace {

DataPreview preview_of(const DataTable& table) {
    constexpr std::size_t most_rows = 6;
    DataPreview preview{
        {table.columns, {}, static_cast<int>(table.columns.size())}, table.rows(), table.warnings};
    for (std::size_t row = 0; row < std::min(most_rows, table.rows()); ++row) {
        QStringList& cells = preview.first_rows.rows.emplace_back();
        for (qsizetype column = 0; column < table.columns.size(); ++column) {
            const QString cell = table.cell(row, column).left(200);
            cells << (is_secret(table.columns[column], cell) ? mask : cell);
        }
    }
    return preview;
}

} // namespace

DataPreviews::DataPreviews(const Document& document) : document_(document) {
    connect(&document_, &Document::changed, this, [this] {
        if (document_.plan().data != sources_) {
            read_again();
        }
    });
}

void DataPreviews::read_again() {
    if (std::exchange(is_reading_, true)) {
        return;
    }
    in_background(
        this,
        [sources = document_.plan().data] {
            std::vector<Result<DataPreview>> all;
            std::ranges::transform(sources, std::back_inserter(all), [](const DataSource& each) {
                return read_data_table(each).map(preview_of);
            });
            return all;
        },
        [this, sources = document_.plan().data](const std::vector<Result<DataPreview>>& previews) {
            is_reading_ = false;
            sources_ = sources;
            previews_ = previews;
            document_.plan().data == sources_ ? emit changed() : read_again();
        });
}

const Result<DataPreview>* DataPreviews::of(const DataSource& source) const {
    const auto found = std::ranges::find(sources_, source);
    return found == sources_.end() ? nullptr : &previews_[found - sources_.begin()];
}

QStringList DataPreviews::value_names() const {
    const Plan& plan = document_.plan();
    QStringList names =
        names_given_within(plan.setup) + names_given_within(plan.scenarios[document_.scenario_index()]);
    std::ranges::transform(variables_of(plan), std::back_inserter(names), &Value::Member::name);
    for (const Result<DataPreview>& preview : previews_) {
        names << (preview ? preview->first_rows.header : QStringList());
    }
    names.sort(Qt::CaseInsensitive);
    names << "uuid"
          << "counter"
          << "vu"
          << "user_number"
          << "now"
          << "now:date"
          << "now:unix"
          << "random:1-100"
          << "random:text:8"
          << "random:name"
          << "random:email"
          << "random:word"
          << "random:sentence"
          << "env:NAME";
    names.removeDuplicates();
    return names;
}

} // namespace kneepoint
