#pragma once

#include "core/base/random.h"
#include "core/plan/data_source.h"
#include "core/plan/schedule.h"

#include <QStringList>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace kneepoint {

/// Deals a data table's rows to the VUs of one machine, on all its threads.
///
/// No row is dealt twice until all have been dealt. From then on each scenario has a cursor of its own, and
/// gets every row before it gets one again. Of N machines, the k-th starts with the rows k, k + N and so on.
class DataRows {
public:
    struct Options {
        /// For notes. Empty for a plan's only file.
        QString name;
        std::size_t rows = 0;
        Share machine;
        /// The machine never goes on to the other machines' rows.
        bool keeps_to_share = false;
        /// Each VU's number gives its row. Only for a plan whose numbers have no gaps, and which has one
        /// scenario.
        bool goes_by_number = false;
        std::size_t scenarios = 1;
        DataSource::Order order = DataSource::Order::Sequential;
    };

    explicit DataRows(const Options& options);

    /// The rows that are this machine's own. With more machines than rows, some have the same one.
    Share own_share() const { return share_; }
    /// Nothing once unique rows are used up, as in `next_for_user`.
    std::optional<std::size_t> next_for_vu(std::size_t scenario, std::int64_t number, Random& random);

    /// A row that a concurrent user has to itself, unless all are taken.
    struct Lease {
        std::size_t row = 0;
        /// Unset for a row that is another user's too.
        std::optional<std::size_t> place;
    };
    std::optional<Lease> next_for_user(std::size_t scenario, const Lease& previous, Random& random);
    void release(const Lease& lease);

    /// Sentences that say whether rows were used again, or shared.
    QStringList notes() const;

private:
    struct Cursor {
        std::size_t place = 0;
        /// In its first round, the cursor skips what the scenario was dealt before.
        bool is_first_round = true;
    };

    std::optional<std::size_t> next_place(std::size_t scenario, Random& random);
    std::size_t free_place_from(std::size_t place) const;

    QString name_;
    DataSource::Order dealing_;
    bool keeps_to_share_;
    std::size_t rows_;
    Share share_;
    bool goes_by_number_;
    /// The rows, in the order in which this machine deals them. A place is an index here.
    std::vector<std::uint32_t> order_;

    std::mutex mutex_;
    /// By place, the scenario that was dealt the row first. It grows as the rows are dealt.
    std::vector<std::uint16_t> first_takers_;
    std::vector<Cursor> cursors_;
    /// By place, 1 where a user has the row.
    QByteArray leased_;
    std::size_t leases_ = 0;
    std::atomic<bool> ran_out_ = false;
    std::atomic<bool> was_shared_ = false;
};

} // namespace kneepoint
