#include "core/engine/login.h"

#include "core/engine/failure_advice.h"
#include "core/engine/run_vus.h"
#include "core/net/wait.h"
#include "core/plan/masking.h"
#include "core/plan/tree.h"
#include "core/platform/system.h"

namespace kneepoint {

namespace {

/// Collects the sessions of the set-up's VUs, and says why the first of them failed.
class LoginObserver final : public VuObserver {
public:
    LoginObserver(const CompiledPlan& compiled, const Plan& plan, VuObserver* next)
        : compiled_(compiled), plan_(plan), next_(next) {}

    void exchanged(const Vu& vu, Stage stage) override {
        if (vu.outcome.failure && stage == Stage::Final) {
            note_fault(vu, compiled_.steps[vu.step].node, why_failed(vu, compiled_, plan_));
        }
        if (next_ != nullptr) {
            next_->exchanged(vu, stage);
        }
    }

    void passed(const Vu& vu, NodeId node, const CheckOutcome& what) override {
        if (what.failure) {
            note_fault(vu, node, shareable(what.reason, compiled_.secrets));
        }
        if (next_ != nullptr) {
            next_->passed(vu, node, what);
        }
    }

    void ended(const Vu& vu) override { sessions[vu.number] = vu.session; }

    std::vector<Session> sessions;
    QString fault;

private:
    /// The response is left out, since a login's holds credentials.
    void note_fault(const Vu& vu, NodeId node, const QString& why) {
        if (fault.isEmpty()) {
            fault = QObject::tr("The set-up step \"%1\" failed%2: %3")
                        .arg(label_of(*find_node(plan_, node)),
                             compiled_.logs_in_each_row ? QObject::tr(" for data row %1").arg(vu.number + 1)
                                                        : QString(),
                             why) +
                    (vu.ending.failure ? QString()
                                       : '\n' + QObject::tr("Try the plan once to see the response."));
        }
    }

    const CompiledPlan& compiled_;
    const Plan& plan_;
    VuObserver* next_;
};

} // namespace

Result<> log_in(const CompiledPlan& compiled, const Plan& plan, const StopFlag& stop, LoginRows rows,
                VuObserver* observer) {
    if (!compiled.has_setup()) {
        return {};
    }
    std::vector<VuStart> vus;
    rows = compiled.logs_in_each_row
               ? LoginRows{std::min(rows.most, static_cast<std::int64_t>(compiled.data.front().table.rows())),
                           rows.share}
               : LoginRows{1};
    for (std::int64_t row = rows.share.offset; row < rows.most; row += rows.share.stride) {
        vus.push_back({.number = row, .flow = compiled.scenarios, .row = row});
    }
    LoginObserver logins(compiled, plan, observer);
    logins.sessions.resize(rows.most, {compiled.initial_values});
    if (!run_vus(compiled, vus, stop, logins)) {
        return cannot_run(logins.fault.isEmpty() ? QObject::tr("The set-up did not finish.") : logins.fault);
    }
    compiled.logins->publish(std::move(logins.sessions));
    return {};
}

LoginRefresher::LoginRefresher(const CompiledPlan& compiled, const Plan& plan, LoginRows rows) {
    if (!compiled.has_setup() || !plan.setup.setup().refresh_s) {
        return;
    }
    thread_ = start_thread("refresh", [this, &compiled, plan, rows] {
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
