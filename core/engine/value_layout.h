#pragma once

#include "core/engine/compiled_plan.h"

namespace kneepoint {

/// Gives each name that can differ between VUs its place among a VU's values.
class ValueLayout {
public:
    ValueLayout(const Plan& plan, CompiledPlan& compiled);

    /// Adds the columns of the data files to the scope.
    Result<> add_columns(Scope& scope);
    /// Adds the names that the steps below `root` give.
    void add_names(const Node& root, Scope& scope);

    /// The data file whose rows give this value, unless `next_row` steps read it. Fails if a row lacks the
    /// value.
    Result<std::optional<std::size_t>> data_dealing(std::size_t value) const;

    /// The request with the headers of the plan and of its scenario, `root`. One of those is left out while a
    /// value in it is still to come, as a token is before the login.
    Request with_shared_headers(Request request, const Node& root, const Scope& scope) const;

private:
    std::size_t place_for(const QString& name, const Scope& scope);

    const Plan& plan_;
    CompiledPlan& compiled_;
    std::map<QString, std::size_t> places_;
    std::vector<bool> is_stepped_;
    /// By any step of the plan.
    QSet<QString> given_anywhere_;
};

} // namespace kneepoint
