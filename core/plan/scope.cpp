#include "core/plan/scope.h"

#include "core/base/json_parser.h"
#include "core/plan/text_template.h"

#include <QObject>

namespace kneepoint {
namespace {

constexpr qsizetype max_variable_length = 1 << 20;

/// A variable with its own placeholders filled in. One that has none keeps its type, and so does a list or an
/// object.
Result<Value> settled_value(const Value& given, const Scope& scope) {
    const QString text = given.text();
    const bool is_structured = given.is_list() || given.is_object();
    return TextTemplate::compile(text, is_structured ? Syntax::Json : Syntax::Plain, scope)
        .and_then([&](const TextTemplate& compiled) -> Result<Value> {
            if (!compiled.is_fixed() || compiled.start().size() > max_variable_length) {
                return bad_input(QObject::tr(
                    "A variable is the same for all VUs, and at most a million characters "
                    "long. Use ${uuid}, ${random} and ${vu} in the request itself, or in a \"set\" step."));
            }
            return compiled.start() == text ? given
                   : is_structured ? parse_json_value(compiled.start().toUtf8()).value_or(compiled.start())
                                   : compiled.start();
        });
}

} // namespace

Result<Value> fixed_value(const Placeholder& placeholder, const Scope& scope) {
    if (placeholder.kind == Placeholder::Kind::Environment) {
        const QString name = placeholder.argument();
        if (!scope.environment->contains(name)) {
            return bad_input(
                QObject::tr("This needs the environment variable %1. Set it, and run again.").arg(name));
        }
        return scope.environment->value(name).trimmed();
    }
    if (const auto found = scope.fixed.find(placeholder.name); found != scope.fixed.end()) {
        return found->second;
    }
    QStringList known = (scope.given - scope.unlisted).values();
    for (const auto& entry : scope.fixed) {
        known << entry.first;
    }
    known.sort();
    known = known.mid(0, 30) << "uuid"
                             << "random:1-100"
                             << "vu"
                             << "counter"
                             << "now"
                             << "env:NAME";
    return bad_input(
        QObject::tr("${%1} is not known here. Define it as a variable or a data column, or extract "
                    "it from an earlier response. Known: %2.")
            .arg(placeholder.name.left(60), known.join(", ")) +
        (scope.unlisted.isEmpty()
             ? QString()
             : QObject::tr(" A data file's first line must name its columns, unless \"columns\" does.")));
}

Result<Scope> scope_of(const Value::Object& variables, const QProcessEnvironment& environment) {
    QHash<QString, const Value*> last_given;
    for (const Value::Member& variable : variables) {
        last_given[variable.name] = &variable.value;
    }
    // Each variable is settled after those that it uses, so their order does not matter.
    Scope scope{&environment};
    QSet<QString> begun;
    for (const Value::Member& variable : variables) {
        for (QStringList open{variable.name}; !open.isEmpty();) {
            const QString name = open.last();
            if (!begun.contains(name)) {
                begun << name;
                for (const Placeholder& used : placeholders_in(last_given[name]->text())) {
                    if (last_given.contains(used.name) && !begun.contains(used.name)) {
                        open << used.name;
                    }
                }
            } else if (open.removeLast(); !scope.fixed.contains(name)) {
                const auto value = settled_value(*last_given[name], scope);
                if (!value) {
                    return bad_input(name + ": " + value.error().message, "variables");
                }
                scope.fixed[name] = *value;
            }
        }
    }
    return scope;
}

} // namespace kneepoint
