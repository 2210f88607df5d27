#include "core/engine/data_rows.h"

#include "core/base/format.h"

#include <QObject>

#include <utility>

namespace kneepoint {

DataRows::DataRows(const Options& options)
    : rows_(options.rows), share_(options.machine), goes_by_number_(options.goes_by_number),
      cursors_(options.scenarios) {
    const auto rows = static_cast<int>(rows_);
    if (rows > 0 && rows < share_.stride) {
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

std::size_t DataRows::next_place(std::size_t scenario) {
    if (first_takers_.size() < order_.size()) {
        first_takers_.push_back(static_cast<std::uint16_t>(scenario));
        return first_takers_.size() - 1;
    }
    ran_out_ = true;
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

std::size_t DataRows::next_for_vu(std::size_t scenario, std::int64_t number) {
    if (goes_by_number_) {
        if (std::cmp_greater_equal(number, rows_) && !ran_out_) {
            ran_out_ = true;
        }
        return number % rows_;
    }
    const std::scoped_lock lock(mutex_);
    return order_[next_place(scenario)];
}

std::size_t DataRows::free_place_from(std::size_t place) const {
    const qsizetype later = leased_.indexOf('\0', static_cast<qsizetype>(place));
    return later >= 0 ? later : leased_.indexOf('\0');
}

DataRows::Lease DataRows::next_for_user(std::size_t scenario, const Lease& previous) {
    release(previous);
    const std::scoped_lock lock(mutex_);
    const std::size_t wanted = next_place(scenario);
    if (leases_ == order_.size()) {
        was_shared_ = true;
        return {order_[wanted]};
    }
    const std::size_t place = free_place_from(wanted);
    if (place != wanted) {
        cursors_[scenario] = {place + 1, cursors_[scenario].is_first_round && place > wanted};
    }
    leased_[static_cast<qsizetype>(place)] = 1;
    ++leases_;
    return {order_[place], place};
}

void DataRows::release(const Lease& lease) {
    if (lease.place) {
        const std::scoped_lock lock(mutex_);
        leased_[static_cast<qsizetype>(*lease.place)] = 0;
        --leases_;
    }
}

QStringList DataRows::notes() const {
    const QString rows = format_count(static_cast<std::int64_t>(rows_));
    if (was_shared_) {
        return {QObject::tr(
                    "The data file has too few rows (%1) for each user to have its own, so some shared one.")
                    .arg(rows)};
    }
    return ran_out_ && rows_ > 1
               ? QStringList(
                     QObject::tr("The data file's %1 rows ran out, so rows were used again.").arg(rows))
               : QStringList();
}

} // namespace kneepoint
