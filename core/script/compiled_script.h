#pragma once

#include "core/plan/scope.h"

namespace kneepoint {

/// A script or an expression as the source of one function, which any thread's engine can load.
struct CompiledScript {
    /// A value that the function is given: one of the VU's, by its index, or a variable of the plan.
    struct Input {
        QString name;
        std::variant<std::size_t, Value> source;
    };

    /// What a message calls its step.
    QString label;
    QString function;
    /// The function's first parameter is `vars`, with these members. These are its other parameters.
    std::vector<Input> vars;
    std::vector<Input> parameters;
    /// It may use any value, even one that the plan does not name.
    bool uses_any_var = false;
    /// It is statements, which may change `vars`, and no expression.
    bool is_statements = false;
    bool reads_response = false;
};

/// Fills in the source's `${env:NAME}`. Whether it is valid JavaScript shows only once an engine loads it.
Result<CompiledScript> compile_script(const QString& source, bool is_statements, const QString& label,
                                      const Scope& scope);

} // namespace kneepoint
