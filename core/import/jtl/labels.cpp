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

std::uint16_t Labels::number_of(std::string_view name, Kind kind) {
    ByText<std::uint16_t>& known = kind == Kind::Request       ? requests_
                                   : kind == Kind::Transaction ? transactions_
                                                               : unmarked_;
    name = name.substr(0, longest_name);
    if (const auto found = known.find(name); found != known.end()) {
        return found->second;
    }
    // Names that differ only in their white space are shown alike, and so are one label.
    if (const std::string plain = text_of(name).simplified().toStdString();
        plain != name && plain.size() <= name.size()) {
        const std::uint16_t number = number_of(plain, kind);
        if (known.size() < max_known) {
            known.emplace(name, number);
        }
        return number;
    }
    const std::uint16_t request = kind == Kind::Unmarked ? number_of(name, Kind::Request) : 0;
    if (labels_.size() >= max_known) {
        return kind == Kind::Transaction ? 1 : request;
    }
    labels_.push_back({.name = std::string(name), .kind = kind, .request = request});
    return known[labels_.back().name] = static_cast<std::uint16_t>(labels_.size() - 1);
}

bool Labels::is_named_as_sub_sample(const Label& label) const {
    const auto parent = parent_label(label.name);
    return parent && requests_.contains(*parent) && requests_.contains(std::string(*parent) + "-0");
}

bool Labels::are_cut_transactions(std::size_t unmarked, const Nesting& nesting, Stamps stamps) const {
    const Label& label = labels_[unmarked];
    const std::int64_t enclosing = nesting.times_enclosing(unmarked, stamps);
    const bool look_like_sums = 4 * (enclosing + label.empty_rows) >= 3 * label.rows;
    const auto namesake = transactions_.find(label.name);
    if (namesake == transactions_.end()) {
        return look_like_sums && enclosing > 0;
    }
    // A sampler that is named after its transaction has a row within each.
    const std::int64_t complete = labels_[namesake->second].rows;
    return look_like_sums || 2 * label.rows < complete ||
           nesting.stands_alone(namesake->second, complete, stamps);
}

Selection Labels::select(const Nesting& nesting, Stamps stamps, std::size_t max_steps,
                         const QStringList& wanted) const {
    Selection selection{std::vector<std::optional<std::size_t>>(labels_.size())};
    std::vector<std::int64_t> rows(labels_.size());
    std::vector<std::size_t> joined;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
        const Label& label = labels_[i];
        if (label.kind != Kind::Unmarked) {
            rows[i] += label.rows;
        } else if (are_cut_transactions(i, nesting, stamps)) {
            selection.cut_transactions += label.rows;
        } else {
            rows[label.request] += label.rows;
            joined.push_back(i);
        }
    }
    std::vector<std::size_t> counted;
    std::vector<std::size_t> transactions;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
        const Label& label = labels_[i];
        if (rows[i] == 0) {
            continue;
        }
        if (label.kind == Kind::Transaction && !nesting.stands_alone(i, rows[i], stamps)) {
            transactions.push_back(i);
            selection.transactions_left_out += rows[i];
        } else if (label.kind == Kind::Request && nesting.is_reordered() && is_named_as_sub_sample(label)) {
            selection.sub_samples += rows[i];
        } else {
            counted.push_back(i);
        }
    }
    if (counted.empty()) {
        counted = transactions;
        selection.transactions_left_out = 0;
    }

    std::ranges::stable_sort(counted, std::greater(),
                             [&](std::size_t i) { return i < first_named ? 0 : rows[i]; });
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
        selection.names_and_rows.back().second += rows[counted[place]];
        selection.transactions_counted += label.kind == Kind::Transaction ? label.rows : 0;
    }
    for (const std::size_t i : joined) {
        selection.step_of[i] = selection.step_of[labels_[i].request];
    }
    return selection;
}

} // namespace kneepoint::jtl
