#pragma once

#include "core/engine/check_streak.h"
#include "core/engine/run_clock.h"
#include "core/engine/session_keeper.h"
#include "core/script/script_engine.h"

namespace kneepoint {

/// Carries out the operations that neither send nor wait, for one thread's VUs, and keeps their accounts of
/// time and of failures.
class Interpreter final : Expressions {
public:
    Interpreter(const CompiledPlan& compiled, const RunClock& clock, Recorder& recorder,
                SessionKeeper& sessions);

    /// Returns false, and does nothing, for an operation that is the driver's.
    bool carry_out(Vu& vu, const Operation& operation);

    /// Valid until the next call.
    TemplateContext context_for(Vu& vu);
    /// How the last `${js:…}` failed, if it did.
    std::optional<CheckOutcome> take_expression_failure() { return std::exchange(expression_failure_, {}); }

    /// Books the time since `from` as the generator's own.
    void spend(Vu& vu, Nanos from);
    /// Counts the VU and its open blocks as failed. Unless it `continues`, the strand ends.
    static void fail(Vu& vu, Cause cause, bool continues);
    /// Fails the VU at a `Send` whose request could not be filled in.
    void fail_unsent(Vu& vu, const Error& error);
    /// Ends the strand for lack of rows or of time. That is no failure of the server's.
    static void cut_short(Vu& vu);
    static void run_out_of_time(Vu& vu, Nanos end) {
        vu.holds_until = end;
        cut_short(vu);
    }
    void end_with_rows(Vu& vu, const DataSource& data);
    /// The user leaves after this VU. `why` goes into the run's notes.
    void dismiss(Vu& vu, bool ends_run, const QString& why);
    void close_block(Vu& vu);
    void keep_example(const Vu& vu, const CheckOutcome& outcome);
    /// For a WebSocket that ended while none of its steps was under way. `strand` holds it, or is null.
    void report_loss(Vu* strand, std::size_t step, Nanos now, const CheckOutcome& loss);
    const std::bitset<1000>* known_failures(std::size_t step) const { return &known_failures_[step]; }

    VuObserver* observer = nullptr;
    CheckStreak checks;
    Nanos load_end = Nanos::max();

private:
    Result<Value> evaluate(std::size_t expression) override;
    /// Calls `ScriptEngine::evaluate` or `test`.
    template <typename Method>
    auto call(Method method, Vu& vu, std::size_t script);
    CheckOutcome outcome_of(const Vu& vu, const ScriptFault& fault);
    /// Fails the VU at the operation that is being carried out.
    void fail_here(Vu& vu, const CheckOutcome& outcome);
    std::optional<Value> value_of(Vu& vu, std::size_t script, const QString& wanted,
                                  bool (*is_wanted)(const Value&));
    void count(const Vu& vu, std::optional<std::size_t> block, Nanos length = {});
    /// Counts the example that it asks for.
    bool wants_example(std::size_t step, Cause cause);
    void tell(const Vu& vu, const std::function<QString()>& detail);

    void run(Vu& vu, const operation::Pause& pause);
    void run(Vu& vu, const operation::Pace& pace);
    void run(Vu& vu, const operation::Run& script);
    void run(Vu& vu, const operation::NextRow& next);
    static void run(Vu& vu, const operation::Jump& jump) { vu.next = jump.to; }
    static void run(Vu& vu, const operation::JumpIfReturning& jump) {
        vu.next = vu.whole->is_returning ? jump.to : vu.next;
    }
    void run(Vu& vu, const operation::JumpUnless& jump);
    static void run(Vu& vu, const operation::JumpByChance& jump);
    void run(Vu& vu, const operation::Enter& branch);
    void run(Vu& vu, const operation::BeginLoop& begin);
    void run(Vu& vu, const operation::Round& round);
    void run(Vu& vu, const operation::BeginBlock& begin);
    void run(Vu& vu, const operation::EndBlock& /*end*/) { close_block(vu); }
    void run(Vu& vu, const operation::Stop& stop);
    bool needs_round(Vu& vu, const operation::Round& round);

    const CompiledPlan& compiled_;
    const RunClock clock_;
    Recorder& recorder_;
    SessionKeeper& sessions_;
    /// Null for a plan with no script.
    std::unique_ptr<ScriptEngine> scripts_;
    const Operation* operation_;
    Vu* filling_ = nullptr;
    std::optional<CheckOutcome> expression_failure_;
    /// For each step, the causes of failure that already have enough examples.
    std::vector<std::bitset<1000>> known_failures_;
    std::map<std::pair<std::size_t, Cause>, int> example_counts_;
};

/// Whether the strand's request has failed in a way that its `retry` answers, and has a try left.
bool is_to_be_retried(const Vu& vu, const CompiledStep& step);

Nanos drawn(const Think& think, Random& random);

} // namespace kneepoint
