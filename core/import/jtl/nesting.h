#pragma once

#include "core/import/jtl/jtl_import.h"
#include "core/import/jtl/sample.h"

#include <unordered_map>

namespace kneepoint::jtl {

using Stamps = JtlOptions::Stamps;

/// Looks up by `std::string_view` without a copy.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

template <typename Value>
using ByText = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// A count under each reading of the timestamps.
struct ByStamps {
    std::int64_t if_start = 0;
    std::int64_t if_end = 0;

    std::int64_t& operator[](Stamps stamps) { return stamps == Stamps::Start ? if_start : if_end; }
    std::int64_t operator[](Stamps stamps) const { return stamps == Stamps::Start ? if_start : if_end; }
};

/// Follows each of JMeter's threads through the file. A thread does one thing at a time, so rows that overlap
/// give away sub-samples, the transactions whose requests are in the file, and the meaning of the timestamps.
class Nesting {
public:
    struct Place {
        bool is_sub_sample = false;
        /// From 1. It is 0 where the file names no threads.
        std::uint32_t thread = 0;
        /// Which machine of a distributed test.
        std::uint8_t host = 0;
    };

    /// Rows come in the file's order. `label` numbers the sample's label.
    Place place(const Sample& sample, std::size_t label);

    /// Nothing where the threads do not show it.
    std::optional<Stamps> stamps_shown() const;
    /// The rows were sorted anew, so a thread's rows no longer follow one another.
    bool is_reordered() const { return went_back_ > 0 && 2 * went_back_ >= threads_seen_; }
    /// Whether the `rows` transactions of this label are all that the file has of their requests.
    bool stands_alone(std::size_t label, std::int64_t rows, Stamps stamps) const;

private:
    struct Row {
        std::int64_t stamp_ms = 0;
        std::int64_t span_ms = 0;
        std::size_t label = 0;
        bool is_transaction = false;
    };

    struct Thread {
        Place place;
        /// Its last row that was no sub-sample.
        std::optional<Row> last;
        std::string last_label;
        bool in_sub_samples = false;
    };

    Thread& thread_of(const Fields& fields);
    std::uint8_t host_of(const Fields& fields);
    static bool is_sub_sample(const Thread& thread, const Sample& sample);
    void compare(const Row& before, const Row& after);

    /// An open model starts a thread for each arrival, so those not heard from for long are forgotten.
    ByText<Thread> threads_;
    ByText<Thread> older_threads_;
    std::string key_;
    std::uint32_t threads_seen_ = 0;
    ByText<std::uint8_t> hosts_;
    ByStamps overlaps_;
    std::int64_t went_back_ = 0;
    /// By label: how often a transaction held the row next to it.
    std::vector<ByStamps> held_;
};

/// "Home" for "Home-0", as JMeter names a sub-sample. Nothing for a label of another form.
std::optional<std::string_view> parent_label(std::string_view label);

} // namespace kneepoint::jtl
