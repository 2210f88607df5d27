#pragma once

#include "core/import/jtl/jtl_import.h"
#include "core/import/jtl/machines.h"

#include <unordered_map>

namespace kneepoint::jtl {

using Stamps = JtlOptions::Stamps;

/// Looks up by `std::string_view` without a copy.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

template <typename Value>
using ByText = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// One count for timestamps read as starts, and one for timestamps read as ends.
struct ByStamps {
    std::int64_t if_start = 0;
    std::int64_t if_end = 0;

    std::int64_t& operator[](Stamps stamps) { return stamps == Stamps::Start ? if_start : if_end; }
    std::int64_t operator[](Stamps stamps) const { return stamps == Stamps::Start ? if_start : if_end; }
};

/// Follows each of JMeter's threads through the file. A thread does one thing at a time, so overlapping rows
/// reveal sub-samples, transactions whose requests are in the file, and whether timestamps are starts or
/// ends.
class Nesting {
public:
    struct Place {
        bool is_sub_sample = false;
        /// Counts from 1, or is 0 if the file names no threads.
        std::uint32_t thread = 0;
        /// As `Machines` numbers it.
        std::uint16_t source = 0;
    };

    /// Rows come in the file's order. `label` numbers the sample's label.
    Place place(const Sample& sample, std::size_t label);

    /// Whether the threads show timestamps to be starts or ends. Nothing if they do not.
    std::optional<Stamps> stamps_shown() const;
    /// Whether the file was re-sorted, so that a thread's rows are no longer in order.
    bool is_reordered() const { return went_back_ > 0 && 2 * went_back_ >= threads_seen_; }
    /// Whether this label's `rows` transactions appear without their requests in the file.
    bool stands_alone(std::size_t label, std::int64_t rows, Stamps stamps) const;
    /// How often this label's unmarked rows enclosed a neighbour in their thread, as no request can.
    std::int64_t times_enclosing(std::size_t label, Stamps stamps) const;
    /// How many requests overlapped the one before in their thread, which shows threads with one name.
    std::int64_t overlapping_requests(Stamps stamps) const { return request_overlaps_[stamps]; }
    void begin_file() { machines_.begin_file(); }
    const Machines& machines() const { return machines_; }

private:
    struct Row {
        std::int64_t stamp_ms = 0;
        std::int64_t span_ms = 0;
        std::size_t label = 0;
        Kind kind = Kind::Request;
    };

    struct Thread {
        Place place;
        /// The thread's last row that was not a sub-sample.
        std::optional<Row> last;
        std::string last_label;
        bool in_sub_samples = false;
        /// Which of several joined files had that row.
        std::int64_t file = 0;
    };

    Thread& thread_of(const Fields& fields);
    static bool is_sub_sample(const Thread& thread, const Sample& sample);
    void compare(const Row& before, const Row& after);

    /// An open model starts a thread for each arrival, so threads that have not appeared for long are
    /// evicted.
    ByText<Thread> threads_;
    ByText<Thread> older_threads_;
    std::string key_;
    std::uint32_t threads_seen_ = 0;
    Machines machines_;
    ByStamps overlaps_;
    ByStamps request_overlaps_;
    std::int64_t went_back_ = 0;
    /// By label: how often a transaction or an unmarked row enclosed the row next to it in time.
    std::vector<ByStamps> held_;
};

/// "Home" for "Home-0", as JMeter names a sub-sample. Nothing for a label of another form.
std::optional<std::string_view> parent_label(std::string_view label);

} // namespace kneepoint::jtl
