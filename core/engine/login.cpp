#include "core/engine/login.h"

#include "core/engine/transcript.h"
#include "core/engine/wait.h"
#include "core/engine/walk.h"
#include "core/plan/scenarios.h"
#include "core/plan/secrets.h"
#include "core/platform/event_dispatcher.h"

namespace kneepoint {

Result<> log_in(const Script& script, const Plan& plan, const StopFlag& stop, LoginRows rows,
                const VuDriver::Observer& observer) {
    if (!script.has_setup()) {
        return {};
    }
    std::vector<VuStart> vus;
    rows = script.logs_in_each_row
               ? LoginRows{std::min(rows.most, static_cast<std::int64_t>(script.data.rows())), rows.share}
               : LoginRows{1};
    for (std::int64_t row = rows.share.offset; row < rows.most; row += rows.share.stride) {
        vus.push_back({.number = row, .flow = script.scenarios});
    }
    std::vector<Session> sessions(rows.most);
    QString fault = QObject::tr("The set-up did not finish.");
    const bool done =
        walk(script, vus, stop,
             [&](const Vu& vu, const Ending& ending, const Judgement& judgement, bool is_final) {
                 sessions[vu.number] = vu.session;
                 if (judgement.failure) {
                     const Example example = example_of(vu, script, *judgement.failure, judgement.reason);
                     const QString why = ending.failure
                                             ? explain(ending, script.steps[vu.step].request.url(), plan)
                                             : example.reason + '\n' + example.answer.left(600);
                     fault =
                         QObject::tr("The set-up step \"%1\" failed%2: %3")
                             .arg(label_of(request_at(without_secrets(plan), vu.step)),
                                  script.logs_in_each_row ? QObject::tr(" for data row %1").arg(vu.number + 1)
                                                          : QString(),
                                  why.trimmed());
                 }
                 if (observer) {
                     observer(vu, ending, judgement, is_final);
                 }
             });
    if (!done) {
        return cannot_run(fault);
    }
    script.logins->publish(std::move(sessions));
    return {};
}

LoginRefresher::LoginRefresher(const Script& script, const Plan& plan, LoginRows rows) {
    if (!script.has_setup() || !plan.setup.refresh_s) {
        return;
    }
    thread_ = start_socket_thread("refresh", [this, &script, plan, rows] {
        const Nanos period = from_seconds(*plan.setup.refresh_s);
        // Counted from start to start, since that is how old a token gets.
        for (Clock::time_point due = Clock::now() + period; !stop_;) {
            wait_until([] { return false; }, due - Clock::now(), stop_);
            due = Clock::now() + period;
            if (const Result<> done = stop_ ? Result<>() : log_in(script, plan, stop_, rows);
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
