#include "core/base/format.h"
#include "core/base/http_status.h"
#include "core/base/utf8.h"
#include "core/engine/vu_driver.h"

namespace kneepoint {
namespace {

constexpr std::int64_t any_vu = -1;

OpenSocket& socket_of(const Vu& strand) {
    return strand.sockets.empty() ? socket_of(*strand.parent) : *strand.sockets.back();
}

void add_to_inbox(OpenSocket& socket, std::string_view message) {
    constexpr std::size_t most_messages = 1000;
    constexpr std::size_t most_bytes = 64 << 10;
    socket.inbox_bytes += socket.inbox.emplace_back(message).size();
    while (socket.inbox.size() > most_messages ||
           (socket.inbox_bytes > most_bytes && socket.inbox.size() > 1)) {
        socket.inbox_bytes -= socket.inbox.front().size();
        socket.inbox.pop_front();
    }
}

void note_other(OpenSocket::Waiter& waiter, std::string_view message) {
    constexpr std::size_t longest_shown = 1000;
    ++waiter.others;
    waiter.last_other = message.substr(0, longest_shown);
}

} // namespace

void OpenSocket::message_came(std::string_view message) {
    driver.message_came(*this, message);
}

void OpenSocket::socket_drained() {
    driver.end_sends(*this);
}

void OpenSocket::socket_ended(const ExchangeResult& ending, const QString& reason) {
    driver.socket_ended(*this, {ending.failure, ending.detail, reason.simplified()});
}

void VuDriver::adopt_socket(Vu& vu) {
    auto& connection = static_cast<WebSocketConnection&>(*vu.connection);
    OpenSocket& socket = sockets_.emplace_back(*this, connection, vu.step);
    socket.place = std::prev(sockets_.end());
    socket.strand = &vu;
    connection.hand_to(socket);
    recorder_.count(vu.step, StepCount::Opened, clock_.now(), 1);
    vu.sockets.push_back(&socket);
}

bool VuDriver::take_kept_socket(Vu& vu, const operation::TakeSocket& take) {
    auto& [kept, losses] = kept_sockets_[{vu.may_return ? vu.user : any_vu, take.step}];
    if (!losses.empty()) {
        Interpreter::fail(vu, losses.back(), true);
        losses.pop_back();
    }
    recorder_.count_block(take.block, vu.ready, {}, 1);
    if (kept.empty()) {
        recorder_.count_block(take.block + 1, vu.ready, {}, 1);
        return false;
    }
    OpenSocket& socket = *vu.sockets.emplace_back(kept.back());
    kept.pop_back();
    socket.kept_for.reset();
    socket.strand = &vu;
    for (std::size_t i = 0; const std::size_t value : compiled_.steps[take.step].socket->kept_values) {
        vu.whole->session.values[value] = socket.kept_values[i++];
    }
    return true;
}

bool VuDriver::is_in_reused_socket(const Vu& vu) {
    return socket_of(vu).is_reused;
}

bool VuDriver::close_socket(Vu& vu, bool continues) {
    OpenSocket& socket = *vu.sockets.back();
    const CompiledStep& step = compiled_.steps[socket.step];
    if (socket.connection == nullptr) {
        vu.is_stopped = socket.loss.failure && !continues;
        // It has had its pauses, and is not to take them again for having failed.
        vu.spent = vu.is_stopped ? vu.ready - vu.step_ended : vu.spent;
        let_go_of_socket(vu);
    } else if (step.socket->keeps_open && interpreter_.observer == nullptr) {
        vu.sockets.pop_back();
        socket.strand = nullptr;
        socket.kept_for = vu.may_return ? vu.user : any_vu;
        for (const std::size_t value : step.socket->kept_values) {
            if (!socket.is_reused) {
                socket.kept_values.push_back(vu.whole->session.values[value]);
            }
        }
        socket.is_reused = true;
        kept_sockets_[{*socket.kept_for, socket.step}].open.push_back(&socket);
    } else if (socket.has_unconfirmed) {
        // The strand comes to this operation again once the socket has ended.
        --vu.next;
        shut(socket);
        return true;
    } else {
        let_go_of_socket(vu);
    }
    return false;
}

void VuDriver::let_go_of_socket(Vu& vu) {
    OpenSocket& socket = *vu.sockets.back();
    vu.sockets.pop_back();
    socket.strand = nullptr;
    shut(socket);
}

void VuDriver::shut(OpenSocket& socket) {
    if (socket.connection == nullptr) {
        ended_sockets_.splice(ended_sockets_.end(), sockets_, socket.place);
    } else if (!std::exchange(socket.is_closing, true)) {
        socket.kept_for.reset();
        socket.connection->shut(socket.has_unconfirmed
                                    ? compiled_.timeouts[compiled_.steps[socket.step].timeout]
                                    : std::chrono::seconds(1));
    }
}

void VuDriver::shut_kept_sockets(std::int64_t first_user, std::int64_t last_user) {
    for (auto kept = kept_sockets_.lower_bound({first_user, 0});
         kept != kept_sockets_.end() && kept->first.first <= last_user; kept = kept_sockets_.erase(kept)) {
        for (OpenSocket* socket : kept->second.open) {
            shut(*socket);
        }
    }
}

void VuDriver::stop_closing_sockets() {
    std::vector<OpenSocket*> closing;
    for (OpenSocket& socket : sockets_) {
        if (socket.is_closing && socket.has_unconfirmed && socket.connection != nullptr) {
            closing.push_back(&socket);
        }
    }
    for (OpenSocket* socket : closing) {
        socket->connection->abort();
        socket_ended(*socket, {Cause::Stopped});
    }
}

void VuDriver::exchange_message(Vu& vu) {
    const CompiledMessage& message = *compiled_.steps[vu.step].socket_message;
    OpenSocket& socket = socket_of(vu);
    vu.response.clear();
    vu.events.expect(nullptr, vu.step, {});
    const Nanos now = clock_.now();
    vu.written_at = clock_.on_clock(now);
    if (socket.connection == nullptr) {
        end_exchange(vu, {.failure = socket.loss.failure}, socket.loss, now);
        return;
    }
    OpenSocket::Waiter& waiter = socket.waiters.emplace_back(OpenSocket::Waiter{&vu, socket.sent_in_read});
    if (!message.sends) {
        for (auto held = socket.inbox.begin(); held != socket.inbox.end(); ++held) {
            if (const CheckOutcome match = match_of(vu, *held); match.failure != Cause::Check) {
                const std::string taken = std::move(*held);
                socket.inbox_bytes -= taken.size();
                socket.inbox.erase(held);
                end_message(socket, vu, match, taken, now);
                return;
            }
            note_other(waiter, *held);
        }
        return;
    }
    socket.inbox.clear();
    socket.inbox_bytes = 0;
    socket.sent_in_read = waiter.sent_in_read = socket.connection->reads();
    socket.has_unconfirmed = socket.has_unconfirmed || !message.filter;
    QByteArray joined;
    send_message(socket, vu.step, (vu.filled ? vu.filled->parts.sent_body() : vu.message->body).whole(joined),
                 message.is_binary);
    end_sends(socket);
}

void VuDriver::send_message(OpenSocket& socket, std::size_t step, std::string_view message, bool is_binary) {
    const Nanos now = clock_.now();
    recorder_.count(socket.step, StepCount::MessagesOut, now, 1);
    recorder_.note_traffic(step, now, 0, {.out = socket.connection->send_message(message, is_binary)});
}

// A step that awaits nothing ends when the system has room for more, so a server that reads nothing stops it.
void VuDriver::end_sends(OpenSocket& socket) {
    const auto only_sends = [&](const OpenSocket::Waiter& waiter) {
        return !compiled_.steps[waiter.strand->step].socket_message->filter;
    };
    for (auto waiter = socket.waiters.end();
         (waiter = std::ranges::find_if(socket.waiters, only_sends)) != socket.waiters.end() &&
         socket.connection != nullptr && !socket.connection->is_congested();) {
        end_message(socket, *waiter->strand, {}, {}, clock_.now());
    }
}

CheckOutcome VuDriver::match_of(std::size_t step, std::string_view message, const TemplateContext& context) {
    const ResponseChecks& filter = *compiled_.steps[step].socket_message->filter;
    if (filter.needs() == Response::Keep::Nothing) {
        return {};
    }
    candidate_.begin(http_switching_protocols, {});
    candidate_.data(message);
    const CheckOutcome match = filter.check(candidate_, context);
    candidate_.clear();
    return match.failure ? interpreter_.take_expression_failure().value_or(match) : match;
}

CheckOutcome VuDriver::match_of(Vu& vu, std::string_view message) {
    return match_of(vu.step, message, interpreter_.context_for(vu));
}

void VuDriver::message_came(OpenSocket& socket, std::string_view message) {
    const CompiledSocket& compiled = *compiled_.steps[socket.step].socket;
    const Nanos now = clock_.now();
    const std::int64_t read = socket.connection->reads();
    const ByteCounts bytes{.in = socket.connection->take_bytes_read()};
    recorder_.count(socket.step, StepCount::MessagesIn, now, 1);
    const auto reply = compiled.replies.find(message);
    Random unused;
    const auto late = std::ranges::find_if(socket.overdue, [&](const OpenSocket::Overdue& each) {
        return !match_of(each.step, message, {each.values, {.random = &unused}}).failure;
    });
    if (reply != compiled.replies.end()) {
        send_message(socket, socket.step, reply->second, false);
    } else if (late != socket.overdue.end()) {
        socket.overdue.erase(late);
    } else {
        for (OpenSocket::Waiter& waiter : socket.waiters) {
            Vu& vu = *waiter.strand;
            if (!compiled_.steps[vu.step].socket_message->filter || read <= waiter.sent_in_read) {
                continue;
            }
            if (const CheckOutcome match = match_of(vu, message); match.failure != Cause::Check) {
                recorder_.note_traffic(vu.step, now, 0, bytes);
                socket.has_unconfirmed = socket.has_unconfirmed && waiter.sent_in_read < socket.sent_in_read;
                end_message(socket, vu, match, message, now);
                return;
            }
            note_other(waiter, message);
        }
        if (compiled.keeps_inbox && read > socket.sent_in_read) {
            add_to_inbox(socket, message);
        }
    }
    recorder_.note_traffic(socket.step, now, 0, bytes);
}

void VuDriver::end_message(OpenSocket& socket, Vu& vu, const CheckOutcome& match, std::string_view message,
                           Nanos now) {
    std::erase_if(socket.waiters, [&](const OpenSocket::Waiter& each) { return each.strand == &vu; });
    has_had_response_ = true;
    vu.whole->may_be_withdrawn = false;
    vu.times.wait += clock_.on_clock(now) - vu.written_at;
    // A message has no status of its own, so it has that of the handshake.
    vu.response.begin(http_switching_protocols, compiled_.steps[vu.step].socket_message->filter
                                                    ? "WebSocket message"
                                                    : "WebSocket send");
    vu.response.data(message);
    match.failure ? end_exchange(vu, {.status = http_switching_protocols}, match, now)
                  : check_response(vu, {.status = http_switching_protocols}, now);
}

void VuDriver::stop_awaiting(Vu& vu, CheckOutcome& outcome) {
    constexpr std::size_t most_overdue = 100;
    const CompiledStep& step = compiled_.steps[vu.step];
    OpenSocket& socket = socket_of(vu);
    const auto waiter = std::ranges::find(socket.waiters, &vu, &OpenSocket::Waiter::strand);
    if (outcome.failure == Cause::Timeout) {
        outcome.reason = (!step.socket_message->filter ? QObject::tr("The server read nothing for %1.")
                          : waiter->others == 0        ? QObject::tr("No message came within %1.")
                                                       : QObject::tr("No message matched within %1."))
                             .arg(format_latency(to_ms(compiled_.timeouts[step.timeout])));
        outcome.actual = waiter->others == 0 ? QString()
                                             : QObject::tr("Other messages: %1. The last was: %2")
                                                   .arg(format_count(waiter->others),
                                                        text_from(waiter->last_other).simplified());
    }
    socket.waiters.erase(waiter);
    if (step.socket_message->sends && step.socket_message->filter && socket.overdue.size() < most_overdue) {
        socket.overdue.push_back({vu.step, vu.whole->session.values});
    }
}

void VuDriver::socket_ended(OpenSocket& socket, const CheckOutcome& loss) {
    const Nanos now = clock_.now();
    recorder_.note_traffic(socket.step, now, 0,
                           {.in = std::exchange(socket.connection, nullptr)->take_bytes_read()});
    recorder_.count(socket.step, StepCount::Ended, now, 1);
    // A server may close what no VU uses, and need not answer a close if it has answered all else.
    const bool is_harmless = !socket.has_unconfirmed && (socket.is_closing || socket.kept_for == any_vu);
    socket.loss = is_harmless ? CheckOutcome() : loss;
    Vu* strand = socket.strand;
    if (const auto failure = socket.loss.failure) {
        recorder_.count(socket.step, StepCount::Dropped, now, is_judged(*failure) ? 1 : 0);
        if (socket.waiters.empty()) {
            // No step is under way to fail. The verdict goes by steps, so the one that opened it fails once
            // more.
            recorder_.begin_step(socket.step, now);
            recorder_.end_step(socket.step, now, failure, {});
            interpreter_.report_loss(strand, socket.step, now, socket.loss);
        }
    }
    if (socket.kept_for) {
        KeptSockets& kept = kept_sockets_[{*socket.kept_for, socket.step}];
        std::erase(kept.open, &socket);
        if (socket.loss.failure) {
            kept.losses.push_back(*socket.loss.failure);
        }
    }
    if (strand == nullptr) {
        shut(socket);
    } else if (socket.is_closing) {
        strand->times.wait += now - std::exchange(strand->ready, now);
        resume(*strand);
    }
    for (const OpenSocket::Waiter& waiter : std::exchange(socket.waiters, {})) {
        end_exchange(*waiter.strand, {.failure = loss.failure}, loss, now);
    }
}

} // namespace kneepoint
