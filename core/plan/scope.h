#pragma once

#include "core/base/result.h"
#include "core/base/value.h"
#include "core/plan/template_syntax.h"

#include <QProcessEnvironment>
#include <QSet>

#include <functional>
#include <map>

namespace kneepoint {

/// A VU's values, by the indexes in `Scope::varying`. One is missing until a step has given it.
using Values = std::vector<std::optional<Value>>;

/// What a name can mean at one place in a plan.
struct Scope {
    const QProcessEnvironment* environment = nullptr;
    /// The plan's own variables. One that is also `varying` is the value that a VU starts with.
    std::map<QString, Value> fixed;
    /// The data columns, and whatever any step of the scenario or the set-up gives a value.
    std::map<QString, std::size_t> varying;
    /// Those of `varying` that a VU may have been given before it gets here.
    QSet<QString> given;
    /// Those of `given` that no message may show.
    QSet<QString> unlisted;
    /// Compiles the expression of a `${js:…}`, and returns its number. Unset where no script can run.
    std::function<Result<std::size_t>(const QString&)> add_expression;
    /// Of the request that is being compiled. Empty for UTF-8.
    QByteArray charset;
};

/// The scope of the plan's variables, each of which may use the environment and the others.
Result<Scope> scope_of(const Value::Object& variables, const QProcessEnvironment& environment);

/// A variable or an environment value.
Result<Value> fixed_value(const Placeholder& placeholder, const Scope& scope);

} // namespace kneepoint
