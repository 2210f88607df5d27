#include "core/script/script_engine.h"

#include "core/script/script_host.h"
#include "core/script/script_values.h"

#include <QJSEngine>

#include <condition_variable>
#include <thread>

namespace kneepoint {
namespace {

/// Interrupts a call that outlasts the limit. It counts its own ticks, so a paused process interrupts
/// nothing.
class Watchdog {
public:
    explicit Watchdog(QJSEngine& engine)
        : thread_([this, &engine](const std::stop_token& stop) { watch(engine, stop); }) {}

    /// Call it as a call begins, and as it ends.
    void note_change() {
        changes_.store(changes_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

private:
    void watch(QJSEngine& engine, const std::stop_token& stop) {
        constexpr std::chrono::milliseconds tick(100);
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        std::uint64_t seen = 0;
        for (int ticks = 0; !stopped.wait_for(lock, stop, tick, [&] { return stop.stop_requested(); });) {
            const std::uint64_t now = changes_;
            ticks = std::exchange(seen, now) == now && now % 2 == 1 ? ticks + 1 : 0;
            if (ticks == ScriptEngine::time_limit / tick) {
                engine.setInterrupted(true);
            }
        }
    }

    std::atomic<std::uint64_t> changes_ = 0;
    std::jthread thread_;
};

} // namespace

class ScriptEngine::State {
public:
    explicit State(const std::vector<CompiledScript>& scripts) : scripts_(scripts) {
        QJSEngine::setObjectOwnership(&host_, QJSEngine::CppOwnership);
        engine_.evaluate(script_globals, "globals")
            .call({engine_.globalObject(), engine_.newQObject(&host_)});
        loop_ = engine_.globalObject().property("__loop");
        // A thrown value that is no Error could not be told from a result.
        catching_ = engine_.evaluate(
            "(f => function () { try { return f.apply(undefined, arguments); } catch (thrown) {"
            " throw thrown instanceof Error ? thrown : new Error(String(thrown)); } })",
            "globals");
        for (const CompiledScript& script : scripts) {
            // A source can close its function, and so run as it is loaded.
            watchdog_.note_change();
            const QJSValue function = engine_.evaluate(script.function, "step");
            watchdog_.note_change();
            engine_.setInterrupted(false);
            functions_.push_back(function.isCallable() && script.function.contains("throw")
                                     ? catching_.call({function})
                                     : function);
        }
    }

    QString syntax_fault(std::size_t script) const {
        return functions_[script].isCallable() ? QString() : located(script, functions_[script]);
    }

    /// `take` turns the function's result into a `Result`. Getters may run in it, so it is within the time
    /// limit.
    template <typename Take>
    auto run(std::size_t index, const ScriptCall& call, Take take)
        -> tl::expected<typename std::invoke_result_t<Take, QJSValue>::value_type, ScriptFault> {
        const CompiledScript& script = scripts_[index];
        QJSValueList arguments{vars_for(script, call)};
        for (const CompiledScript::Input& input : script.parameters) {
            arguments << value_of(input, call);
        }
        host_.begin(call);
        watchdog_.note_change();
        const QJSValue result = functions_[index].call(arguments);
        // What a script has written stays, even if it then fails.
        const Result<> written = script.is_statements && !engine_.isInterrupted()
                                     ? read_back(script, arguments.front(), call)
                                     : Result<>();
        auto taken = written.and_then([&] { return take(result.isError() ? QJSValue() : result); });
        watchdog_.note_change();
        if (engine_.isInterrupted()) {
            engine_.setInterrupted(false);
            const int line = std::max(1, loop_.property("line").toInt());
            return tl::unexpected(ScriptFault{
                ScriptFault::Kind::Endless,
                QObject::tr("\"%1\" was still at line %2 after %3 s, and was stopped.")
                    .arg(script.label, QString::number(line), QString::number(time_limit.count()))});
        }
        if (host_.failure) {
            return tl::unexpected(ScriptFault{ScriptFault::Kind::CalledFail,
                                              QObject::tr("\"%1\" failed:").arg(script.label),
                                              host_.failure->left(500)});
        }
        if (result.isError() || !taken) {
            return tl::unexpected(
                ScriptFault{ScriptFault::Kind::Error, QObject::tr("\"%1\" has an error.").arg(script.label),
                            result.isError() ? located(index, result) : taken.error().message});
        }
        return std::move(*taken);
    }

private:
    QString located(std::size_t script, const QJSValue& error) const {
        static const QRegularExpression in_step(R"(step:(\d+))");
        const auto frame = in_step.match(error.property("stack").toString());
        // A mistake may show only on the line that closes the function.
        const int line =
            std::min(frame.hasMatch() ? frame.captured(1).toInt() : error.property("lineNumber").toInt(),
                     static_cast<int>(scripts_[script].function.count('\n')));
        return QObject::tr("Line %1: %2").arg(QString::number(std::max(1, line)), error.toString().left(500));
    }

    static const Value* source_of(const CompiledScript::Input& input, const ScriptCall& call) {
        const auto* index = std::get_if<std::size_t>(&input.source);
        return index == nullptr      ? &std::get<Value>(input.source)
               : call.values[*index] ? &*call.values[*index]
                                     : nullptr;
    }

    QJSValue value_of(const CompiledScript::Input& input, const ScriptCall& call) {
        const Value* value = source_of(input, call);
        return value != nullptr ? to_script(*value, engine_) : QJSValue();
    }

    QJSValue vars_for(const CompiledScript& script, const ScriptCall& call) {
        QJSValue vars = script.uses_any_var ? to_script(call.other_values, engine_) : engine_.newObject();
        for (const CompiledScript::Input& input : script.vars) {
            if (source_of(input, call) != nullptr) {
                vars.setProperty(input.name, value_of(input, call));
            }
        }
        return vars;
    }

    /// Whether `now` is what a script makes of `old`. The old value then stays, with its numbers as they were
    /// written.
    static bool is_unchanged(const Value& old, const Value& now) {
        if (old.number()) {
            return old.number() == now.number() ||
                   (std::abs(*old.number()) >= 0x1p53 && now == Value(old.text()));
        }
        if (old.is_list() && now.is_list()) {
            return std::ranges::equal(old.items(), now.items(), is_unchanged);
        }
        if (old.is_object() && now.is_object()) {
            return std::ranges::equal(
                old.members(), now.members(), [](const Value::Member& one, const Value::Member& other) {
                    return one.name == other.name && is_unchanged(one.value, other.value);
                });
        }
        return old == now;
    }

    static Result<> read_back(const CompiledScript& script, QJSValue vars, const ScriptCall& call) {
        for (const CompiledScript::Input& input : script.vars) {
            auto now = from_script(vars.property(input.name));
            if (!now) {
                return bad_input("vars." + input.name + ": " + now.error().message);
            }
            const auto* index = std::get_if<std::size_t>(&input.source);
            if (const Value* old = source_of(input, call);
                index != nullptr && !(old != nullptr && *now && is_unchanged(*old, **now))) {
                call.values[*index] = std::move(*now);
            }
            if (script.uses_any_var) {
                vars.deleteProperty(input.name);
            }
        }
        return !script.uses_any_var ? Result<>()
                                    : from_script(vars).map([&](const std::optional<Value>& others) {
                                          call.other_values = others->members();
                                      });
    }

    const std::vector<CompiledScript>& scripts_;
    ScriptHost host_;
    QJSEngine engine_;
    Watchdog watchdog_{engine_};
    QJSValue loop_;
    QJSValue catching_;
    std::vector<QJSValue> functions_;
};

ScriptEngine::ScriptEngine(const std::vector<CompiledScript>& scripts)
    : state_(std::make_unique<State>(scripts)) {}

ScriptEngine::~ScriptEngine() = default;

QString ScriptEngine::syntax_fault(std::size_t script) const {
    return state_->syntax_fault(script);
}

tl::expected<std::optional<Value>, ScriptFault> ScriptEngine::evaluate(std::size_t script,
                                                                       const ScriptCall& call) {
    return state_->run(script, call, from_script);
}

tl::expected<bool, ScriptFault> ScriptEngine::test(std::size_t script, const ScriptCall& call) {
    return state_->run(script, call, [](const QJSValue& value) { return Result<bool>(value.toBool()); });
}

} // namespace kneepoint
