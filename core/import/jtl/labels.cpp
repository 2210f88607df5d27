#include "core/import/jtl/labels.h"

#include "core/base/csv_reader.h"
#include "core/plan/secrets.h"

#include <QObject>

#include <algorithm>
#include <span>

namespace kneepoint::jtl {
namespace {

/// Labels are capped, since one may contain a value that differs in every sample.
constexpr std::size_t max_known = 20'000;
constexpr std::size_t longest_name = 300;

QString shown_name(const std::string& name) {
    const QString shown = masked(text_of(name), {}).simplified();
    return shown.isEmpty() ? QObject::tr("(no label)") : shown;
}

} // namespace

std::uint16_t Labels::number_of(std::string_view name, bool is_transaction) {
    ByText<std::uint16_t>& known = is_transaction ? transactions_ : requests_;
    name = name.substr(0, longest_name);
    if (const auto found = known.find(name); found != known.end()) {
        return found->second;
    }
    if (labels_.size() >= max_known) {
        return is_transaction ? 1 : 0;
    }
    labels_.push_back({std::string(name), is_transaction});
    return known[labels_.back().name] = static_cast<std::uint16_t>(labels_.size() - 1);
}

bool Labels::is_named_as_sub_sample(const Label& label) const {
    const auto parent = parent_label(label.name);
    return parent && requests_.contains(*parent) && requests_.contains(std::string(*parent) + "-0");
}

Selection Labels::select(const Nesting& nesting, Stamps stamps, std::size_t max_steps,
                         const QStringList& wanted) const {
    Selection selection{std::vector<std::optional<std::size_t>>(labels_.size())};
    std::vector<std::size_t> counted;
    std::vector<std::size_t> transactions;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
        const Label& label = labels_[i];
        if (label.rows == 0) {
            continue;
        }
        if (label.is_transaction && !nesting.stands_alone(i, label.rows, stamps)) {
            transactions.push_back(i);
            selection.transactions_left_out += label.rows;
        } else if (!label.is_transaction && nesting.is_reordered() && is_named_as_sub_sample(label)) {
            selection.sub_samples += label.rows;
        } else {
            counted.push_back(i);
        }
    }
    if (counted.empty()) {
        counted = transactions;
        selection.transactions_left_out = 0;
    }

    std::ranges::stable_sort(counted, std::greater(),
                             [&](std::size_t i) { return i < first_named ? 0 : labels_[i].rows; });
    if (!wanted.isEmpty()) {
        std::ranges::stable_partition(counted, [&](std::size_t i) {
            return i >= first_named && wanted.contains(shown_name(labels_[i].name), Qt::CaseInsensitive);
        });
    }
    const auto named = static_cast<std::size_t>(
        std::ranges::count_if(counted, [](std::size_t i) { return i >= first_named; }));
    selection.pooled = counted.size() > max_steps || named < counted.size();
    const std::size_t own = selection.pooled ? std::min(named, max_steps - 1) : named;
    std::ranges::sort(std::span(counted).first(own));
    for (std::size_t place = 0; place < counted.size(); ++place) {
        const Label& label = labels_[counted[place]];
        if (place <= own) {
            selection.names_and_rows.emplace_back(
                place < own ? shown_name(label.name) : QObject::tr("(other labels)"), 0);
        }
        selection.step_of[counted[place]] = std::min(place, own);
        selection.names_and_rows.back().second += label.rows;
        selection.transactions_counted += label.is_transaction ? label.rows : 0;
    }
    return selection;
}

} // namespace kneepoint::jtl
