#include "core/engine/session_keeper.h"

namespace kneepoint {

std::optional<std::size_t> SessionKeeper::own_next_row(Vu& vu, std::size_t data) const {
    const CompiledData& file = compiled_.data[data];
    const std::size_t taken = grown_to(vu.whole->session.next_rows, data)++;
    return file.source.order == DataSource::Order::Unique && taken >= file.table.rows()
               ? std::nullopt
               : std::optional(taken % file.table.rows());
}

std::optional<std::size_t> SessionKeeper::deal(Vu& vu, std::size_t data, User* user) const {
    const CompiledData& file = compiled_.data[data];
    if (vu.row) {
        return data == 0 ? *vu.row : 0;
    }
    if (user == nullptr) {
        return file.rows[vu.flow]->next_for_vu(vu.flow, vu.number, vu.choices);
    }
    // A user with `once` steps is one account, even if it has to start over.
    const bool keeps_row = file.source.per ? file.source.per == DataSource::Per::User
                                           : compiled_.flows[vu.flow].past_once.has_value();
    const auto [lease, is_new] = user->leases.try_emplace(data);
    if (is_new || !keeps_row) {
        const auto next = file.rows[vu.flow]->next_for_user(vu.flow, lease->second, vu.choices);
        if (!next) {
            user->leases.erase(lease);
            return std::nullopt;
        }
        lease->second = *next;
    }
    return lease->second.row;
}

const DataSource* SessionKeeper::fill(Session& session, std::size_t data,
                                      std::optional<std::size_t> row) const {
    const CompiledData& file = compiled_.data[data];
    if (!row && !file.source.end_value) {
        return &file.source;
    }
    for (std::size_t column = 0; column < file.values.size(); ++column) {
        std::optional<Value>& value = session.values[file.values[column]];
        if (row) {
            set_text(value, file.table.bytes_of(*row, column));
        } else {
            value = *file.source.end_value;
        }
    }
    return nullptr;
}

void SessionKeeper::begin_session(Vu& vu, std::size_t row, User* user) {
    Session& session = vu.session;
    const bool has_login = compiled_.has_setup() && vu.flow < compiled_.scenarios;
    if (has_login) {
        compiled_.logins->update(logins_, logins_version_);
    }
    const std::size_t login = has_login ? row % logins_->size() : 0;
    std::optional<Session> kept = user != nullptr ? std::exchange(user->session, {}) : std::nullopt;
    vu.is_returning = kept && kept->login == login && user->is_past_once;
    if (kept && kept->login == login) {
        session = std::move(*kept);
        if (const Flow& flow = compiled_.flows[vu.flow];
            !flow.keeps_cookies && !(flow.past_once && vu.is_returning)) {
            session.cookies.start_from((has_login ? (*session.logins)[login] : fresh_).cookies);
        }
        return;
    }
    session.start_from(has_login ? (*logins_)[login] : fresh_);
    session.logins = has_login ? logins_ : nullptr;
    session.login = login;
    // A user who changes accounts keeps nothing of the last one, but goes on at its pace.
    session.next_turns = (kept ? *kept : fresh_).next_turns;
    session.next_rows = (kept ? *kept : fresh_).next_rows;
}

const DataSource* SessionKeeper::open(Vu& vu) {
    const Flow& flow = compiled_.flows[vu.flow];
    User* user =
        vu.may_return && (flow.keeps_sessions || !flow.dealt_data.empty()) ? &users_[vu.user] : nullptr;
    // The row of the first file says whose login the session starts from.
    const auto login_row = compiled_.logs_in_each_row ? deal(vu, 0, user) : std::nullopt;
    begin_session(vu, login_row.value_or(0), user);
    for (const std::size_t data : flow.dealt_data) {
        const auto row = data == 0 && compiled_.logs_in_each_row ? login_row
                         : compiled_.data[data].source.cursor == DataSource::Cursor::User
                             ? own_next_row(vu, data)
                             : deal(vu, data, user);
        if (const DataSource* used_up = fill(vu.session, data, row)) {
            return used_up;
        }
    }
    return nullptr;
}

const DataSource* SessionKeeper::take_next_row(Vu& vu, std::size_t data) {
    const CompiledData& file = compiled_.data[data];
    return fill(vu.whole->session, data,
                file.source.cursor == DataSource::Cursor::User
                    ? own_next_row(vu, data)
                    : file.rows[vu.flow]->next_for_vu(vu.flow, vu.number, vu.choices));
}

void SessionKeeper::renew(Session& session) {
    if (session.logins) {
        compiled_.logins->update(logins_, logins_version_);
        if (session.logins != logins_) {
            session.renew(logins_);
        }
    }
}

void SessionKeeper::close(Vu& vu, bool is_past_once) {
    const Flow& flow = compiled_.flows[vu.flow];
    const auto has_own_cursor = [&](std::size_t data) {
        return compiled_.data[data].source.cursor == DataSource::Cursor::User;
    };
    if (vu.may_return && (flow.keeps_sessions || std::ranges::any_of(flow.dealt_data, has_own_cursor))) {
        User& user = users_[vu.user];
        user.session = std::move(vu.session);
        user.is_past_once = is_past_once;
    }
}

void SessionKeeper::user_left(std::int64_t user, std::size_t flow) {
    if (compiled_.flows[flow].past_once && !compiled_.flows[flow].max_vus) {
        return;
    }
    if (const auto left = users_.extract(user)) {
        for (const auto& [data, lease] : left.mapped().leases) {
            compiled_.data[data].rows[flow]->release(lease);
        }
    }
}

} // namespace kneepoint
