#pragma once

#include "core/engine/compiled_plan.h"
#include "core/engine/vu.h"

#include <unordered_map>

namespace kneepoint {

/// Gives one thread's VUs their sessions and their data rows, and keeps those of users between two VUs.
class SessionKeeper {
public:
    explicit SessionKeeper(const CompiledPlan& compiled) : compiled_(compiled) {}

    // These two return the file whose rows are used up, or null.
    const DataSource* open(Vu& vu);
    const DataSource* take_next_row(Vu& vu, std::size_t data);

    /// Brings in what a refresh of the set-up has changed.
    void renew(Session& session);
    /// `is_past_once` says whether the user need not repeat its `once` steps.
    void close(Vu& vu, bool is_past_once);
    /// Frees the rows of a concurrent user who has left, unless it would come back to its session.
    void user_left(std::int64_t user, std::size_t flow);

private:
    struct User {
        std::optional<Session> session;
        bool is_past_once = false;
        /// By data file.
        std::map<std::size_t, DataRows::Lease> leases;
    };

    std::optional<std::size_t> deal(Vu& vu, std::size_t data, User* user) const;
    std::optional<std::size_t> own_next_row(Vu& vu, std::size_t data) const;
    void begin_session(Vu& vu, std::size_t row, User* user);
    const DataSource* fill(Session& session, std::size_t data, std::optional<std::size_t> row) const;

    const CompiledPlan& compiled_;
    /// What a VU starts with, where there is no login.
    const Session fresh_{compiled_.initial_values};
    Logins::Sessions logins_;
    int logins_version_ = 0;
    std::unordered_map<std::int64_t, User> users_;
};

} // namespace kneepoint
