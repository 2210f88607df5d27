#include "core/engine/interpreter.h"

#include "core/base/format.h"
#include "core/engine/transcript.h"
#include "core/plan/limits.h"

#include <numeric>

namespace kneepoint {
namespace {

/// No loop begins another round later than this after the end of the load.
constexpr Nanos grace_for_loops = std::chrono::seconds(60);

/// Text counts too, since a data cell is always text.
std::optional<double> as_number(const Value& value) {
    bool is_number = false;
    const double number = value.text().toDouble(&is_number);
    return is_number ? std::optional(number) : std::nullopt;
}

GeneratorInputs inputs_of(Vu& vu, const CompiledPlan& compiled) {
    return {vu.number + 1, vu.user_number.value_or(vu.number) + 1, &vu.generating,
            &compiled.shared->counters};
}

} // namespace

bool is_to_be_retried(const Vu& vu, const CompiledStep& step) {
    if (!vu.outcome.failure || vu.retries >= step.retry.times) {
        return false;
    }
    const Cause cause = *vu.outcome.failure;
    constexpr int grpc_unavailable = 14;
    return cause < Cause::Check || cause >= http_cause(500) || cause == http_cause(408) ||
           cause == http_cause(429) || cause == grpc_cause(grpc_unavailable);
}

Nanos drawn(const Think& think, Random& random) {
    return from_seconds(think.min_s == think.max_s ? think.max_s
                                                   : std::lerp(think.min_s, think.max_s, random.fraction()));
}

Interpreter::Interpreter(const CompiledPlan& compiled, const RunClock& clock, Recorder& recorder,
                         SessionKeeper& sessions)
    : compiled_(compiled), clock_(clock), recorder_(recorder), sessions_(sessions),
      scripts_(compiled.scripts.empty() ? nullptr : std::make_unique<ScriptEngine>(compiled.scripts)),
      operation_(compiled.operations.data()), known_failures_(compiled.steps.size()) {}

bool Interpreter::carry_out(Vu& vu, const Operation& operation) {
    operation_ = &operation;
    return std::visit(
        [&](const auto& what) {
            if constexpr (requires { this->run(vu, what); }) {
                run(vu, what);
                return true;
            } else {
                return false;
            }
        },
        operation.what);
}

void Interpreter::spend(Vu& vu, Nanos from) {
    const Nanos now = clock_.now();
    checks.add(from, now);
    for (Nanos* account : {&vu.ready, &vu.spent, &vu.times.think, &vu.whole->checking}) {
        *account += now - from;
    }
}

void Interpreter::fail(Vu& vu, Cause cause, bool continues) {
    // A failure of the server's is not hidden by an earlier one of ours.
    const auto note = [&](std::optional<Cause>& first) {
        first = first && (is_judged(*first) || !is_judged(cause)) && cause != Cause::EndlessScript ? first
                                                                                                   : cause;
    };
    note(vu.whole->failure);
    for (Vu* strand = &vu; strand != nullptr; strand = strand->parent) {
        std::ranges::for_each(strand->blocks, note, &Vu::OpenBlock::failure);
    }
    vu.is_stopped = vu.is_stopped || !continues || cause == Cause::Stopped;
}

void Interpreter::cut_short(Vu& vu) {
    vu.whole->leaves = true;
    vu.whole->is_withdrawn = vu.parent == nullptr && vu.may_be_withdrawn && !vu.failure;
    fail(vu, Cause::Stopped, false);
}

void Interpreter::end_with_rows(Vu& vu, const DataSource& data) {
    if (observer != nullptr) {
        observer->passed(vu, operation_->node,
                         {Cause::Stopped, QObject::tr("The rows of %1 are used up.").arg(name_of(data))});
    } else if (!data.user_leaves || !vu.may_return) {
        compiled_.shared->end_load(clock_.now());
    }
    cut_short(vu);
}

void Interpreter::dismiss(Vu& vu, bool ends_run, const QString& why) {
    vu.whole->leaves = true;
    if (observer != nullptr || vu.flow >= compiled_.scenarios) {
        return;
    }
    if (ends_run) {
        compiled_.shared->end_load(clock_.now());
    }
    if (ends_run || vu.may_return) {
        compiled_.shared->note(why);
    }
}

void Interpreter::close_block(Vu& vu) {
    const Vu::OpenBlock& open = vu.blocks.back();
    const auto& begin = std::get<operation::BeginBlock>(open.operation->what);
    const Nanos latency = vu.ready - open.began - (vu.times.think - open.think.value_or(vu.times.think));
    if (begin.max_ms && to_ms(latency) > *begin.max_ms && !open.failure) {
        operation_ = open.operation;
        const std::size_t next = vu.next;
        fail_here(vu,
                  {Cause::Check, QObject::tr("The group took %1, and may take %2.")
                                     .arg(format_latency(to_ms(latency)), format_latency(*begin.max_ms))});
        vu.next = vu.is_stopped ? vu.next : next;
    }
    if (vu.whole->is_withdrawn) {
        recorder_.withdraw_block(begin.block, open.began);
    } else {
        recorder_.end_block(begin.block, open.began, vu.ready, open.failure, latency);
    }
    vu.blocks.pop_back();
}

bool Interpreter::wants_example(std::size_t step, Cause cause) {
    const auto bit = static_cast<std::size_t>(cause);
    if (observer != nullptr || cause == Cause::Stopped || known_failures_[step].test(bit)) {
        return false;
    }
    known_failures_[step].set(bit, ++example_counts_[{step, cause}] == Example::max_of_a_kind);
    return true;
}

void Interpreter::keep_example(const Vu& vu, const CheckOutcome& outcome) {
    if (wants_example(vu.step, *outcome.failure)) {
        recorder_.add_example(example_of(vu, compiled_, outcome));
    }
}

void Interpreter::report_loss(Vu* strand, std::size_t step, Nanos now, const CheckOutcome& loss) {
    if (wants_example(step, *loss.failure)) {
        const QString reason = strand != nullptr ? example_of(*strand, compiled_, loss).reason : loss.reason;
        recorder_.add_example({step, *loss.failure, to_seconds(now), reason});
    }
    if (strand != nullptr) {
        if (observer != nullptr) {
            observer->passed(*strand, compiled_.steps[step].node, loss);
        }
        // It may be in the middle of a request, so it stops only when it next needs the socket.
        fail(*strand, *loss.failure, true);
    }
}

void Interpreter::fail_here(Vu& vu, const CheckOutcome& outcome) {
    if (observer != nullptr) {
        observer->passed(vu, operation_->node, outcome);
    }
    keep_example(vu, outcome);
    fail(vu, *outcome.failure, operation_->continues && !compiled_.shared->is_broken);
    // A strand that stops has not got past its step.
    vu.next = vu.is_stopped ? operation_ - compiled_.operations.data() : operation_->after;
}

void Interpreter::fail_unsent(Vu& vu, const Error& error) {
    CheckOutcome outcome = take_expression_failure().value_or(CheckOutcome{Cause::Check, error.message});
    outcome.reason.prepend(QObject::tr("A request was not sent. "));
    fail_here(vu, outcome);
}

void Interpreter::tell(const Vu& vu, const std::function<QString()>& detail) {
    if (observer != nullptr) {
        observer->passed(vu, operation_->node, {.actual = detail()});
    }
}

void Interpreter::count(const Vu& vu, std::optional<std::size_t> block, Nanos length) {
    if (block) {
        recorder_.count_block(*block, vu.ready, length, 1);
    }
}

template <typename Method>
auto Interpreter::call(Method method, Vu& vu, std::size_t script) {
    Session& session = vu.whole->session;
    sessions_.renew(session);
    QStringList log;
    clock_.reactor().flush();
    const ScriptCall given{
        session.values,           session.other_values, compiled_.shared->values,
        inputs_of(vu, compiled_), vu.choices,           vu.response,
        vu.ending.status,         to_ms(vu.latency),    observer != nullptr ? &log : nullptr};
    const Nanos from = clock_.now();
    // After one endless call, the VUs that are under way must not each wait for their own.
    auto result = compiled_.shared->is_broken ? tl::unexpected(ScriptFault{ScriptFault::Kind::Endless})
                                              : (*scripts_.*method)(script, given);
    spend(vu, from);
    for (const QString& line : log) {
        tell(vu, [&] { return line; });
    }
    return result;
}

CheckOutcome Interpreter::outcome_of(const Vu& vu, const ScriptFault& fault) {
    if (fault.kind != ScriptFault::Kind::Endless) {
        return {fault.kind == ScriptFault::Kind::Error ? Cause::Script : Cause::Check, fault.message,
                fault.detail};
    }
    if (fault.message.isEmpty()) {
        return {Cause::Stopped};
    }
    if (vu.flow < compiled_.scenarios) {
        compiled_.shared->is_broken = true;
        compiled_.shared->end_load(clock_.now());
        compiled_.shared->note(QObject::tr("An endless script ended the run. %1").arg(fault.message));
    }
    return {Cause::EndlessScript, fault.message};
}

TemplateContext Interpreter::context_for(Vu& vu) {
    filling_ = &vu;
    return {vu.whole->session.values, inputs_of(vu, compiled_), this};
}

Result<Value> Interpreter::evaluate(std::size_t expression) {
    auto value = call(&ScriptEngine::evaluate, *filling_, expression);
    if (value && *value) {
        return std::move(**value);
    }
    const CheckOutcome outcome = value ? CheckOutcome{Cause::Script, QObject::tr("A ${js:…} gave undefined.")}
                                       : outcome_of(*filling_, value.error());
    expression_failure_ = outcome;
    return bad_input(outcome.reason);
}

std::optional<Value> Interpreter::value_of(Vu& vu, std::size_t script, const QString& wanted,
                                           bool (*is_wanted)(const Value&)) {
    auto value = call(&ScriptEngine::evaluate, vu, script);
    if (value && *value && is_wanted(**value)) {
        return std::move(*value);
    }
    fail_here(
        vu, value ? CheckOutcome{Cause::Script,
                                 QObject::tr("\"%1\" needs %2.").arg(compiled_.scripts[script].label, wanted)}
                  : outcome_of(vu, value.error()));
    return std::nullopt;
}

void Interpreter::run(Vu& vu, const operation::Pause& pause) {
    Nanos length = drawn(pause.length, vu.choices);
    if (pause.script) {
        const auto seconds = value_of(
            vu, *pause.script, QObject::tr("a number of seconds, up to an hour"),
            [](const Value& value) { return as_number(value) && as_number(value) <= limits::think_s; });
        length = from_seconds(seconds ? std::max(0.0, *as_number(*seconds)) : 0);
    }
    count(vu, pause.block, length);
    tell(vu, [&] { return QObject::tr("waits %1").arg(format_latency(to_ms(length))); });
    vu.pause += std::max(Nanos(), length - std::exchange(vu.spent, {}));
}

void Interpreter::run(Vu& vu, const operation::Pace& pace) {
    const Nanos earliest = vu.ready + vu.pause + vu.delay;
    Nanos turn{};
    if (pace.is_shared) {
        std::atomic<Nanos>& next = compiled_.shared->next_turns[pace.clock];
        Nanos seen = next;
        do {
            turn = std::max(earliest, seen);
        } while (!next.compare_exchange_weak(seen, turn + pace.period));
    } else {
        Nanos& next = grown_to(vu.whole->session.next_turns, pace.clock);
        turn = std::max(earliest, next);
        next = turn + pace.period;
    }
    count(vu, pace.block, turn - earliest);
    tell(vu, [&] { return QObject::tr("waits %1").arg(format_latency(to_ms(turn - earliest))); });
    vu.pause += turn - earliest;
}

void Interpreter::run(Vu& vu, const operation::Run& script) {
    if (script.is_check && vu.outcome.failure &&
        (vu.must_stop || is_to_be_retried(vu, compiled_.steps[vu.step]))) {
        return;
    }
    auto value = call(&ScriptEngine::evaluate, vu, script.script);
    if (value && script.value) {
        tell(vu, [&] { return *value ? to_json(**value) : "undefined"; });
        vu.whole->session.values[*script.value] = std::move(*value);
    } else if (!value && script.is_check) {
        const CheckOutcome outcome = outcome_of(vu, value.error());
        vu.outcome = vu.outcome.failure && outcome.failure != Cause::EndlessScript ? vu.outcome : outcome;
        vu.must_stop = !operation_->continues || compiled_.shared->is_broken;
    } else if (!value) {
        fail_here(vu, outcome_of(vu, value.error()));
    }
}

void Interpreter::run(Vu& vu, const operation::NextRow& next) {
    if (const DataSource* used_up = sessions_.take_next_row(vu, next.data)) {
        end_with_rows(vu, *used_up);
    }
}

void Interpreter::run(Vu& vu, const operation::Stop& stop) {
    tell(vu, [] { return QString(); });
    dismiss(vu, stop.ends_run,
            stop.ends_run
                ? QObject::tr("A \"stop\" step ended the run.")
                : QObject::tr("Users left at a \"stop\" step, so the load fell below the profile."));
    vu.is_stopped = true;
}

void Interpreter::run(Vu& vu, const operation::JumpUnless& jump) {
    if (const auto holds = call(&ScriptEngine::test, vu, jump.script)) {
        vu.next = *holds ? vu.next : jump.to;
    } else {
        fail_here(vu, outcome_of(vu, holds.error()));
    }
}

void Interpreter::run(Vu& vu, const operation::JumpByChance& jump) {
    const double mark = vu.choices.fraction() * jump.weights.back();
    vu.next = jump.places[std::upper_bound(jump.weights.begin(), jump.weights.end() - 1, mark) -
                          jump.weights.begin()];
}

void Interpreter::run(Vu& vu, const operation::Enter& branch) {
    count(vu, branch.block);
    tell(vu, [] { return QString(); });
}

void Interpreter::run(Vu& vu, const operation::BeginLoop& begin) {
    using Kind = operation::BeginLoop::Kind;
    Vu::Loop loop{begin.times};
    if (begin.kind == Kind::Shuffled) {
        loop.items.resize(begin.times);
        std::iota(loop.items.begin(), loop.items.end(), 0);
        std::ranges::shuffle(loop.items, vu.choices);
    } else if (begin.value) {
        const std::optional<Value>& list = vu.whole->session.values[*begin.value];
        if (!list || !list->is_list()) {
            fail_here(vu,
                      {Cause::Check,
                       QObject::tr(R"(for_each needs a list. An extractor gives one with "match": "all".)")});
            return;
        }
        loop.items = list->items();
    } else if (begin.kind == Kind::List) {
        loop.items = value_of(vu, *begin.script, QObject::tr("a list"),
                              [](const Value& value) { return value.is_list(); })
                         .value_or(Value())
                         .items();
    } else if (begin.script) {
        const auto times = value_of(vu, *begin.script, QObject::tr("a number"), [](const Value& value) {
            return as_number(value) && as_number(value) <= limits::rounds;
        });
        loop.rounds = static_cast<int>(times ? std::max(0.0, *as_number(*times)) : 0);
    }
    loop.rounds = begin.kind == Kind::List ? static_cast<int>(loop.items.size()) : loop.rounds;
    // All the rounds that it means to take count, or failures under load would make it look shorter.
    if (begin.block) {
        recorder_.count_block(*begin.block, vu.ready, {}, loop.rounds);
    }
    grown_to(vu.whole->loops, begin.loop) = std::move(loop);
}

bool Interpreter::needs_round(Vu& vu, const operation::Round& round) {
    const Vu::Loop& loop = vu.whole->loops[round.loop];
    if (!round.condition || (loop.done == 0 && !round.tests_first)) {
        return loop.done < loop.rounds;
    }
    const auto holds = call(&ScriptEngine::test, vu, *round.condition);
    if (!holds) {
        fail_here(vu, outcome_of(vu, holds.error()));
    } else if (*holds == round.tests_first && loop.done == loop.rounds) {
        fail_here(vu, {Cause::Check,
                       QObject::tr("\"%1\" was not over after its %2 rounds.")
                           .arg(compiled_.scripts[*round.condition].label, format_count(loop.rounds))});
    }
    return holds && *holds == round.tests_first && loop.done < loop.rounds;
}

void Interpreter::run(Vu& vu, const operation::Round& round) {
    if (!needs_round(vu, round)) {
        vu.next = vu.is_stopped ? vu.next : operation_->after;
        return;
    }
    Vu::Loop& loop = vu.whole->loops[round.loop];
    if (loop.done > 0 && vu.ready + vu.pause - compiled_.grace.value_or(grace_for_loops) > load_end) {
        run_out_of_time(vu, load_end + compiled_.grace.value_or(grace_for_loops));
        return;
    }
    vu.delay += loop.done > 0 ? round.every : Nanos();
    count(vu, round.block);
    if (round.value) {
        vu.whole->session.values[*round.value] = std::move(loop.items[loop.done]);
    } else if (!round.places.empty()) {
        vu.next = round.places[static_cast<std::size_t>(*loop.items[loop.done].number())];
    }
    ++loop.done;
    tell(vu, [&] { return QObject::tr("round %1").arg(loop.done); });
}

void Interpreter::run(Vu& vu, const operation::BeginBlock& begin) {
    recorder_.begin_block(begin.block, vu.ready);
    vu.blocks.push_back(
        {operation_, vu.ready, begin.counts_pauses ? std::nullopt : std::optional(vu.times.think)});
}

} // namespace kneepoint
