#include "core/script/compiled_script.h"

#include "core/plan/script_syntax.h"

namespace kneepoint {
namespace {

/// Each value is escaped for a text in any kind of quotes.
Result<QString> with_environment(const QString& source, const Scope& scope) {
    QString filled;
    qsizetype copied = 0;
    for (const auto& match : environment_values_in_script(source)) {
        const auto value = fixed_value({Placeholder::Kind::Environment, "env:" + match.captured(1)}, scope);
        if (!value) {
            return failure_of(value);
        }
        filled += source.mid(copied, match.capturedStart() - copied);
        for (const QChar each : value->text()) {
            filled += each.isLetterOrNumber() ? QString(each)
                                              : QString("\\u%1").arg(int{each.unicode()}, 4, 16, QChar('0'));
        }
        copied = match.capturedEnd();
    }
    return filled + source.mid(copied);
}

std::vector<CompiledScript::Input> inputs_for(const QStringList& names, const Scope& scope) {
    std::vector<CompiledScript::Input> inputs;
    for (const QString& name : names) {
        if (scope.varying.contains(name)) {
            inputs.push_back({name, scope.varying.at(name)});
        } else if (scope.fixed.contains(name)) {
            inputs.push_back({name, scope.fixed.at(name)});
        }
    }
    return inputs;
}

QStringList all_names_in(const Scope& scope) {
    QStringList names;
    for (const auto& [name, index] : scope.varying) {
        names << name;
    }
    for (const auto& [name, value] : scope.fixed) {
        names << name;
    }
    names.removeDuplicates();
    return names;
}

} // namespace

Result<CompiledScript> compile_script(const QString& source, bool is_statements, const QString& label,
                                      const Scope& scope) {
    const ScriptNames names = names_in_script(source);
    CompiledScript script{.label = label,
                          .vars = inputs_for(names.uses_any_var ? all_names_in(scope) : names.vars, scope),
                          .parameters = inputs_for(is_statements ? QStringList() : names.bare, scope),
                          .uses_any_var = names.uses_any_var,
                          .is_statements = is_statements,
                          .reads_response = names.bare.contains("response")};
    QStringList parameters{"vars"};
    std::ranges::transform(script.parameters, std::back_inserter(parameters), &CompiledScript::Input::name);
    return (is_statements ? check_script(source) : check_expression(source))
        .and_then([&] { return with_environment(with_loop_lines(source), scope); })
        .map([&](QString body) {
            static const QRegularExpression last_semicolon(R"(;\s*$)");
            // The body starts on the first line, so that an error's line is the source's.
            script.function =
                "(function(" + parameters.join(',') + "){'use strict';" +
                (is_statements ? body + "\n})" : "return(" + body.remove(last_semicolon) + "\n)})");
            return script;
        });
}

} // namespace kneepoint
