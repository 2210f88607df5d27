#pragma once

#include "core/plan/generated_values.h"
#include "core/protocols/http/response.h"
#include "core/script/compiled_script.h"
#include "core/script/shared_values.h"

#include <chrono>
#include <memory>

namespace kneepoint {

/// All that a script can reach of the VU that runs it.
struct ScriptCall {
    Values& values;
    /// Those whose names the plan does not spell out.
    Value::Object& other_values;
    SharedValues& shared;
    GeneratorInputs inputs;
    /// For `Math.random`.
    Random& choices;
    const Response& response;
    /// 0 if there was no response.
    int status = 0;
    double time_ms = 0;
    /// Receives what the script logs, if it is set.
    QStringList* log = nullptr;
};

struct ScriptFault {
    enum class Kind { CalledFail, Error, Endless };

    Kind kind = Kind::Error;
    /// Names the step and the line.
    QString message;
    /// What the script or its error said, which may quote any value.
    QString detail;
};

/// Runs a plan's scripts for the VUs of one thread, in which it must be made. Nothing lasts in it from one
/// call to the next.
class ScriptEngine {
public:
    /// A call that takes longer than this is taken to be endless.
    static constexpr std::chrono::seconds time_limit{1};

    explicit ScriptEngine(const std::vector<CompiledScript>& scripts);
    ~ScriptEngine();
    Q_DISABLE_COPY_MOVE(ScriptEngine)

    /// Empty if the script is valid JavaScript.
    QString syntax_fault(std::size_t script) const;

    /// Nothing for statements, and for `undefined`.
    tl::expected<std::optional<Value>, ScriptFault> evaluate(std::size_t script, const ScriptCall& call);
    /// Whether the expression's value is truthy.
    tl::expected<bool, ScriptFault> test(std::size_t script, const ScriptCall& call);

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace kneepoint
