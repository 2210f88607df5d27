#pragma once

#include "core/import/jtl/nesting.h"

namespace kneepoint::jtl {

/// Which labels are counted, and as which of the plan's steps.
struct Selection {
    /// The step for each label, or nothing if its rows are left out.
    std::vector<std::optional<std::size_t>> step_of;
    /// Indexed by step.
    std::vector<std::pair<QString, std::int64_t>> names_and_rows;
    /// Whether the last step pools all the labels that have no step of their own.
    bool pooled = false;
    std::int64_t sub_samples = 0;
    std::int64_t transactions_left_out = 0;
    std::int64_t cut_transactions = 0;
    std::int64_t transactions_counted = 0;
};

/// Numbers a file's labels in the order of their first row. Each `Kind` of a name gets its own number.
class Labels {
public:
    std::uint16_t number_of(std::string_view name, Kind kind);
    /// An empty row took no time and has no response code.
    void count_row(std::uint16_t label, bool is_empty) {
        ++labels_[label].rows;
        labels_[label].empty_rows += is_empty ? 1 : 0;
    }

    /// The `wanted` labels and then the commonest get steps of their own, within `max_steps` in all.
    Selection select(const Nesting& nesting, Stamps stamps, std::size_t max_steps,
                     const QStringList& wanted) const;

private:
    struct Label {
        std::string name;
        Kind kind = Kind::Request;
        std::int64_t rows = 0;
        std::int64_t empty_rows = 0;
        /// For unmarked rows: the request of the same name, which they join unless they are transactions.
        std::uint16_t request = 0;
    };

    bool is_named_as_sub_sample(const Label& label) const;
    bool are_cut_transactions(std::size_t unmarked, const Nesting& nesting, Stamps stamps) const;

    /// Labels 0 and 1 collect the requests and the transactions that arrive once the table is full.
    static constexpr std::size_t first_named = 2;
    std::vector<Label> labels_{{{}, Kind::Request}, {{}, Kind::Transaction}};
    ByText<std::uint16_t> requests_;
    ByText<std::uint16_t> transactions_;
    ByText<std::uint16_t> unmarked_;
};

} // namespace kneepoint::jtl
