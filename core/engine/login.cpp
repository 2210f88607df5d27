#include "core/engine/login.h"

#include "core/engine/failure_advice.h"
#include "core/engine/run_vus.h"
#include "core/net/wait.h"
#include "core/plan/tree.h"
#include "core/platform/event_dispatcher.h"

namespace kneepoint {

Result<> log_in(const CompiledPlan& compiled, const Plan& plan, const StopFlag& stop, LoginRows rows,
                const VuDriver::Observer& observer) {
    if (!compiled.has_setup()) {
        return {};
    }
    std::vector<VuStart> vus;
    rows = compiled.logs_in_each_row
               ? LoginRows{std::min(rows.most, static_cast<std::int64_t>(compiled.data.rows())), rows.share}
               : LoginRows{1};
    for (std::int64_t row = rows.share.offset; row < rows.most; row += rows.share.stride) {
        vus.push_back({.number = row, .flow = compiled.scenarios, .row = row});
    }
    std::vector<Session> sessions(rows.most);
    QString fault = QObject::tr("The set-up did not finish.");
    const bool done =
        run_vus(compiled, vus, stop,
                [&](const Vu& vu, const ExchangeResult& ending, const CheckOutcome& outcome, bool is_final) {
                    sessions[vu.number] = vu.session;
                    if (outcome.failure) {
                        // The response is left out, since a login's holds credentials.
                        const QString why = why_failed(vu, ending, outcome, compiled, plan);
                        fault = QObject::tr("The set-up step \"%1\" failed%2: %3")
                                    .arg(label_of(*find_node(plan, compiled.steps[vu.step].node)),
                                         compiled.logs_in_each_row
                                             ? QObject::tr(" for data row %1").arg(vu.number + 1)
                                             : QString(),
                                         why);
                        if (ending.status > 0) {
                            fault += '\n' + QObject::tr("Try the plan once to see the response.");
                        }
                    }
                    if (observer) {
                        observer(vu, ending, outcome, is_final);
                    }
                });
    if (!done) {
        return cannot_run(fault);
    }
    compiled.logins->publish(std::move(sessions));
    return {};
}

LoginRefresher::LoginRefresher(const CompiledPlan& compiled, const Plan& plan, LoginRows rows) {
    if (!compiled.has_setup() || !plan.setup.setup().refresh_s) {
        return;
    }
    thread_ = start_socket_thread("refresh", [this, &compiled, plan, rows] {
        const Nanos period = from_seconds(*plan.setup.setup().refresh_s);
        // The period runs from the start of one login to the start of the next, which is how old a token
        // gets.
        for (Clock::time_point due = Clock::now() + period; !stop_;) {
            wait_until([] { return false; }, due - Clock::now(), stop_);
            due = Clock::now() + period;
            if (const Result<> done = stop_ ? Result<>() : log_in(compiled, plan, stop_, rows);
                !done && !stop_) {
                const std::scoped_lock lock(mutex_);
                fault_ = fault_.isEmpty() ? done.error().message.section('\n', 0, 0) : fault_;
            }
        }
    });
}

QString LoginRefresher::fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
}

} // namespace kneepoint
