#pragma once

#include "core/plan/data_table.h"

namespace kneepoint {

/// Recognises the credentials of any row of a data file, in four bytes for each.
class SecretCells {
public:
    SecretCells() = default;
    explicit SecretCells(const DataTable& table);

    bool is_empty() const { return hashes_.empty(); }
    /// The words of the text that are such cells, and rarely another.
    QStringList found_in(const QString& text) const;

private:
    /// Sorted.
    std::vector<std::uint32_t> hashes_;
};

} // namespace kneepoint
