#include "core/engine/data_rows.h"

#include "core/base/format.h"

#include <QObject>

#include <utility>

namespace kneepoint {

DataRows::DataRows(const Options& options)
    : name_(options.name), dealing_(options.order), keeps_to_share_(options.keeps_to_share),
      rows_(options.rows), share_(options.machine), goes_by_number_(options.goes_by_number),
      cursors_(options.scenarios) {
    const auto rows = static_cast<int>(rows_);
    if (rows < share_.stride && dealing_ != DataSource::Order::Unique) {
        was_shared_ = options.keeps_to_share;
        share_ = {share_.offset % rows, rows};
    }
    for (int machine = 0; machine < (options.keeps_to_share ? 1 : share_.stride); ++machine) {
        for (int row = (share_.offset + machine) % share_.stride; row < rows; row += share_.stride) {
            order_.push_back(row);
        }
    }
    leased_.fill(0, std::ssize(order_));
}

std::optional<std::size_t> DataRows::next_place(std::size_t scenario, Random& random) {
    if (dealing_ == DataSource::Order::Random) {
        return random.below(order_.size());
    }
    if (first_takers_.size() < order_.size()) {
        first_takers_.push_back(static_cast<std::uint16_t>(scenario));
        return first_takers_.size() - 1;
    }
    ran_out_ = true;
    if (dealing_ == DataSource::Order::Unique) {
        return std::nullopt;
    }
    for (Cursor& cursor = cursors_[scenario];;) {
        if (cursor.place == order_.size()) {
            cursor = {0, false};
        }
        if (const std::size_t place = cursor.place++;
            !cursor.is_first_round || first_takers_[place] != scenario) {
            return place;
        }
    }
}

std::optional<std::size_t> DataRows::next_for_vu(std::size_t scenario, std::int64_t number, Random& random) {
    if (dealing_ == DataSource::Order::Random && !keeps_to_share_) {
        return random.below(rows_);
    }
    if (goes_by_number_) {
        if (std::cmp_greater_equal(number, rows_) && !ran_out_) {
            ran_out_ = true;
        }
        return number % rows_;
    }
    const std::scoped_lock lock(mutex_);
    const auto place = next_place(scenario, random);
    return place ? std::optional<std::size_t>(order_[*place]) : std::nullopt;
}

std::size_t DataRows::free_place_from(std::size_t place) const {
    const qsizetype later = leased_.indexOf('\0', static_cast<qsizetype>(place));
    return later >= 0 ? later : leased_.indexOf('\0');
}

std::optional<DataRows::Lease> DataRows::next_for_user(std::size_t scenario, const Lease& previous,
                                                       Random& random) {
    release(previous);
    const std::scoped_lock lock(mutex_);
    const auto next = next_place(scenario, random);
    if (!next) {
        return std::nullopt;
    }
    const std::size_t wanted = *next;
    if (leases_ == order_.size()) {
        was_shared_ = true;
        return Lease{order_[wanted]};
    }
    const std::size_t place = free_place_from(wanted);
    if (place != wanted) {
        cursors_[scenario] = {place + 1, cursors_[scenario].is_first_round && place > wanted};
    }
    leased_[static_cast<qsizetype>(place)] = 1;
    ++leases_;
    return Lease{order_[place], place};
}

void DataRows::release(const Lease& lease) {
    if (lease.place) {
        const std::scoped_lock lock(mutex_);
        leased_[static_cast<qsizetype>(*lease.place)] = 0;
        --leases_;
    }
}

QStringList DataRows::notes() const {
    const QString file = name_.isEmpty() ? QObject::tr("The data file") : name_;
    const QString rows = format_count(static_cast<std::int64_t>(rows_));
    if (was_shared_) {
        return {QObject::tr("%1 has too few rows (%2) for each user to have its own, so some shared one.")
                    .arg(file, rows)};
    }
    const bool is_unique = dealing_ == DataSource::Order::Unique;
    if (!ran_out_ || (rows_ == 1 && !is_unique)) {
        return {};
    }
    return {(keeps_to_share_ ? QObject::tr("%1 has %2 rows, and this agent's share of them ran out")
                             : QObject::tr("%1's %2 rows ran out"))
                .arg(file, rows) +
            (is_unique ? QObject::tr(". None was used twice.") : QObject::tr(", so rows were used again."))};
}

} // namespace kneepoint
