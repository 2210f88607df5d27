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
    std::int64_t transactions_counted = 0;
};

/// Numbers a file's labels in the order of their first row. A transaction and a request with the same name
/// get different numbers.
class Labels {
public:
    std::uint16_t number_of(std::string_view name, bool is_transaction);
    void count_row(std::uint16_t label) { ++labels_[label].rows; }

    /// The `wanted` labels and then the commonest get steps of their own, within `max_steps` in all.
    Selection select(const Nesting& nesting, Stamps stamps, std::size_t max_steps,
                     const QStringList& wanted) const;

private:
    struct Label {
        std::string name;
        bool is_transaction = false;
        std::int64_t rows = 0;
    };

    bool is_named_as_sub_sample(const Label& label) const;

    /// Labels 0 and 1 collect the requests and the transactions that arrive once the table is full.
    static constexpr std::size_t first_named = 2;
    std::vector<Label> labels_{{{}, false}, {{}, true}};
    ByText<std::uint16_t> requests_;
    ByText<std::uint16_t> transactions_;
};

} // namespace kneepoint::jtl
