#include "core/plan/text_template.h"

#include "core/plan/limits.h"
#include "core/plan/request.h"

#include <QObject>
#include <QRegularExpression>
#include <QUuid>

namespace kneepoint {
namespace {

constexpr qsizetype max_variable_length = 1 << 20;

Result<Value> fixed_value(const Placeholder& placeholder, const Scope& scope) {
    if (placeholder.kind == Placeholder::Kind::Environment) {
        const QString name = placeholder.environment_name();
        if (!scope.environment->contains(name)) {
            return bad_input(
                QObject::tr("This needs the environment variable %1. Set it, and run again.").arg(name));
        }
        return scope.environment->value(name).trimmed();
    }
    if (const auto found = scope.fixed.find(placeholder.name); found != scope.fixed.end()) {
        return found->second;
    }
    QStringList known{"uuid", "random:1-100", "vu", "env:NAME"};
    for (const auto& entry : scope.fixed) {
        known << entry.first;
    }
    for (const auto& entry : scope.varying) {
        known << entry.first;
    }
    return bad_input(
        QObject::tr("${%1} is not known here. Define it as a variable or a data column, or extract "
                    "it from an earlier response. Known: %2.")
            .arg(placeholder.name.left(60), known.mid(0, 30).join(", ")));
}

/// A variable with its own placeholders filled in. One that has none keeps its type.
Result<Value> settled_value(const Value& given, const Scope& scope) {
    const QString text = given.text();
    return TextTemplate::compile(text, Syntax::Plain, scope)
        .and_then([&](const TextTemplate& compiled) -> Result<Value> {
            if (!compiled.is_fixed() || compiled.start().size() > max_variable_length) {
                return bad_input(
                    QObject::tr("A variable is the same for all VUs, and at most a million characters "
                                "long. Use ${uuid}, ${random} and ${vu} in the request itself."));
            }
            return compiled.start() == text ? given : compiled.start();
        });
}

bool ends_in_json_string(const QString& text, bool in_string) {
    for (qsizetype i = 0; i < text.size(); ++i) {
        in_string = in_string != (text[i] == '"');
        i += text[i] == '\\' ? 1 : 0;
    }
    return in_string;
}

} // namespace

Result<Scope> scope_of(const Value::Object& variables, const QProcessEnvironment& environment) {
    Scope scope{&environment};
    // Each round settles the variables that use only settled ones, so their order does not matter.
    for (Value::Object open = variables; !open.empty();) {
        QString fault;
        const std::size_t settled = std::erase_if(open, [&](const Value::Member& variable) {
            const auto value = settled_value(variable.value, scope);
            if (value) {
                scope.fixed[variable.name] = *value;
            } else {
                fault = variable.name + ": " + value.error().message;
            }
            return value.has_value();
        });
        if (settled == 0) {
            return bad_input(fault, "variables");
        }
    }
    return scope;
}

TextTemplate::Escape TextTemplate::escape_after(const QString& url_so_far, Syntax syntax,
                                                bool in_json_string) {
    static const QRegularExpression in_authority(R"(^\s*([a-zA-Z][a-zA-Z0-9+.-]*:/{0,2})?[^/?#]*$)");
    switch (syntax) {
    case Syntax::Url:
        if (in_authority.match(url_so_far).hasMatch()) {
            return Escape::None;
        }
        return url_so_far.contains('?') ? Escape::Percent : Escape::PathSegment;
    case Syntax::Json:
        return in_json_string ? Escape::JsonString : Escape::JsonValue;
    case Syntax::Header:
        return Escape::Header;
    case Syntax::Form:
        return Escape::Percent;
    case Syntax::Xml:
        return Escape::Xml;
    case Syntax::Plain:
        break;
    }
    return Escape::None;
}

QString TextTemplate::escaped(const Value& value, Escape escape) {
    // Data cells and environment values are always text, so text that spells a number is sent as a number.
    static const QRegularExpression json_scalar(QRegularExpression::anchoredPattern(
        R"(-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null)"));
    QString text = value.text();
    switch (escape) {
    case Escape::Percent:
    case Escape::PathSegment:
        return QUrl::toPercentEncoding(text);
    case Escape::Header:
        std::ranges::replace_if(
            text, [](QChar each) { return each.unicode() < 0x20 || each.unicode() == 0x7f; }, QChar(' '));
        return text;
    case Escape::JsonString:
        return to_json(text).mid(1).chopped(1);
    case Escape::JsonValue:
        return value.number() || json_scalar.match(text).hasMatch() ? text : to_json(text);
    case Escape::Xml:
        return text.toHtmlEscaped().replace('\'', "&apos;");
    case Escape::None:
        break;
    }
    return text;
}

std::optional<TextTemplate::Slot> TextTemplate::slot_for(const Placeholder& placeholder, const Scope& scope) {
    using Kind = Placeholder::Kind;
    if (const auto found = scope.varying.find(placeholder.name); found != scope.varying.end()) {
        return Slot{placeholder, found->second};
    }
    const bool is_generated = placeholder.kind == Kind::Uuid || placeholder.kind == Kind::Random ||
                              placeholder.kind == Kind::VuNumber;
    return is_generated ? std::optional(Slot{placeholder}) : std::nullopt;
}

Result<TextTemplate> TextTemplate::compile(const std::vector<Segment>& segments, Syntax syntax,
                                           const Scope& scope) {
    TextTemplate compiled;
    // Has an x in place of each slot.
    QString url_so_far;
    bool in_json_string = false;
    qsizetype size = 0;
    const auto append = [&](const QString& part) {
        size += part.size();
        (compiled.slots_.empty() ? compiled.start_ : compiled.slots_.back().then) += part;
        url_so_far += syntax == Syntax::Url ? part : QString();
        in_json_string = syntax == Syntax::Json && ends_in_json_string(part, in_json_string);
    };
    for (const Segment& segment : segments) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        if (placeholder == nullptr || placeholder->kind == Placeholder::Kind::Filler) {
            append(placeholder == nullptr ? std::get<QString>(segment) : filler_mark);
            continue;
        }
        const Escape escape = escape_after(url_so_far, syntax, in_json_string);
        if (auto slot = slot_for(*placeholder, scope)) {
            if (syntax == Syntax::Url && escape == Escape::None) {
                return bad_input(
                    QObject::tr("${%1} differs from VU to VU, so it cannot give the URL's scheme or host. "
                                "Only a variable of the plan, or an environment value, can.")
                        .arg(placeholder->name));
            }
            slot->escape = escape;
            compiled.slots_.push_back(*slot);
            url_so_far += 'x';
        } else if (const auto value = fixed_value(*placeholder, scope)) {
            append(escaped(*value, escape));
        } else {
            return failure_of(value);
        }
        if (size > limits::plan_bytes ||
            (syntax == Syntax::Url && url_so_far.size() > limits::header_bytes)) {
            return bad_input(QObject::tr("With its variables filled in, this text is too long. A body may "
                                         "have %1 MB, and a URL %2 KB.")
                                 .arg(limits::plan_bytes >> 20)
                                 .arg(limits::header_bytes >> 10));
        }
    }
    return compiled;
}

std::vector<std::pair<QString, TextTemplate>> TextTemplate::split() const {
    std::vector<std::pair<QString, TextTemplate>> parts{{start_, {}}};
    for (Slot slot : slots_) {
        const QString then = std::exchange(slot.then, {});
        parts.back().second.slots_ = {slot};
        parts.emplace_back(then, TextTemplate());
    }
    return parts;
}

Value TextTemplate::Slot::value_in(const TemplateContext& context) const {
    if (value_index) {
        return context.values[*value_index];
    }
    if (placeholder.kind == Placeholder::Kind::Uuid) {
        return QUuid::createUuid().toString(QUuid::WithoutBraces);
    }
    return qint64{placeholder.kind == Placeholder::Kind::VuNumber
                      ? context.vu_number
                      : std::uniform_int_distribution(placeholder.min, placeholder.max)(context.random)};
}

std::optional<QString> TextTemplate::fill(const TemplateContext& context) const {
    QString text = start_;
    for (const Slot& slot : slots_) {
        const QString value = escaped(slot.value_in(context), slot.escape);
        // No escape helps here: servers read %2E%2E as two dots too.
        if (slot.escape == Escape::PathSegment && (value == u"." || value == u"..")) {
            return std::nullopt;
        }
        text += value + slot.then;
    }
    return text;
}

} // namespace kneepoint
