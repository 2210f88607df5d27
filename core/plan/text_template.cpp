#include "core/plan/text_template.h"

#include "core/base/json_path.h"

#include <QObject>
#include <QRegularExpression>
#include <QUuid>

namespace kneepoint {
namespace {

constexpr qsizetype longest_value = 1 << 20;

Result<QString> fixed_value(const QString& name, const Scope& scope) {
    if (name.startsWith("env:")) {
        if (!scope.environment->contains(name.mid(4))) {
            return bad_input(QObject::tr("This needs the environment variable %1. Set it, and run again.")
                                 .arg(name.mid(4)));
        }
        return scope.environment->value(name.mid(4)).trimmed();
    }
    if (const auto found = scope.fixed.find(name); found != scope.fixed.end()) {
        return found->second;
    }
    QStringList known{"uuid", "random:1-100", "vu", "env:NAME"};
    for (const auto& entry : scope.fixed) {
        known << entry.first;
    }
    for (const auto& entry : scope.varying) {
        known << entry.first;
    }
    return bad_input(QObject::tr("${%1} is not known here. Define it as a variable or a data column, or take "
                                 "it from an earlier answer. Known: %2.")
                         .arg(name.left(60), known.mid(0, 30).join(", ")));
}

bool ends_in_json_string(const QString& text, bool in_string) {
    for (qsizetype i = 0; i < text.size(); ++i) {
        in_string = in_string != (text[i] == '"');
        i += text[i] == '\\' ? 1 : 0;
    }
    return in_string;
}

QString random_uuid() {
    return QUuid::createUuid().toString(QUuid::WithoutBraces);
}

} // namespace

Result<Scope> scope_of(const NamedTexts& variables, const QProcessEnvironment& environment) {
    Scope scope{&environment};
    // Each round settles those whose own references are settled, so their order does not matter.
    for (NamedTexts open = variables; !open.empty();) {
        std::optional<Error> fault;
        const std::size_t settled = std::erase_if(open, [&](const auto& variable) {
            const auto compiled = TextTemplate::compile(variable.second, TextTemplate::Syntax::Plain, scope);
            if (compiled && compiled->is_fixed() && compiled->start().size() <= longest_value) {
                scope.fixed[variable.first] = compiled->start();
                return true;
            }
            fault =
                bad_input(variable.first + ": " +
                              (compiled
                                   ? QObject::tr(
                                         "A variable is the same for all VUs, and at most a million letters "
                                         "long. Use ${uuid}, ${random} and ${vu} in the request itself.")
                                   : compiled.error().message),
                          "variables")
                    .value();
            return false;
        });
        if (settled == 0) {
            return tl::unexpected(*fault);
        }
    }
    return scope;
}

TextTemplate::Escape TextTemplate::escape_after(const QString& written, Syntax syntax, bool in_json_string) {
    static const QRegularExpression in_authority(R"(^\s*([a-zA-Z][a-zA-Z0-9+.-]*:/{0,2})?[^/?#]*$)");
    switch (syntax) {
    case Syntax::Url:
        return in_authority.match(written).hasMatch() ? Escape::None
               : written.contains('?')                ? Escape::Percent
                                                      : Escape::PathSegment;
    case Syntax::Json:
        return in_json_string ? Escape::JsonString : Escape::JsonValue;
    default:
        return syntax == Syntax::Header ? Escape::Header
               : syntax == Syntax::Form ? Escape::Percent
               : syntax == Syntax::Xml  ? Escape::Xml
                                        : Escape::None;
    }
}

QString TextTemplate::escaped(QString value, Escape escape) {
    static const QRegularExpression json_scalar(QRegularExpression::anchoredPattern(
        R"(-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null)"));
    switch (escape) {
    case Escape::Percent:
    case Escape::PathSegment:
        return QUrl::toPercentEncoding(value);
    case Escape::Header:
        std::ranges::replace_if(
            value, [](QChar each) { return each.unicode() < 0x20 || each.unicode() == 0x7f; }, QChar(' '));
        return value;
    case Escape::JsonString:
        return json_string(value).mid(1).chopped(1);
    case Escape::JsonValue:
        return json_scalar.match(value).hasMatch() ? value : json_string(value);
    case Escape::Xml:
        return value.toHtmlEscaped().replace('\'', "&apos;");
    case Escape::None:
        break;
    }
    return value;
}

std::optional<TextTemplate::Placeholder> TextTemplate::placeholder_for(const QString& name,
                                                                       const Scope& scope) {
    static const QRegularExpression random(R"(^random(?::(-?\d{1,18})-(-?\d{1,18}))?$)");
    if (const auto found = scope.varying.find(name); found != scope.varying.end()) {
        return Placeholder{Placeholder::Kind::Value, static_cast<std::int64_t>(found->second)};
    }
    if (const auto range = random.match(name); range.hasMatch()) {
        const auto [first, last] =
            std::minmax({range.captured(1).toLongLong(),
                         range.hasCaptured(2) ? range.captured(2).toLongLong() : INT32_MAX});
        return Placeholder{Placeholder::Kind::Random, first, last};
    }
    return name == "uuid" ? Placeholder{Placeholder::Kind::Uuid}
           : name == "vu" ? std::optional(Placeholder{Placeholder::Kind::VuNumber})
                          : std::nullopt;
}

Result<TextTemplate> TextTemplate::compile(const QString& text, Syntax syntax, const Scope& scope) {
    static const QRegularExpression reference(R"(\$\$\{|\$\{(?!filler\})([^{}]*)\})");
    TextTemplate compiled;
    // Of a URL, with a stand-in for each gap.
    QString written;
    bool in_json_string = false;
    const auto append = [&](const QString& part) {
        (compiled.placeholders_.empty() ? compiled.start_ : compiled.placeholders_.back().then) += part;
        written += syntax == Syntax::Url ? part : QString();
        in_json_string = syntax == Syntax::Json && ends_in_json_string(part, in_json_string);
    };
    qsizetype copied = 0;
    for (const auto& match : reference.globalMatch(text)) {
        append(text.mid(copied, match.capturedStart() - copied));
        copied = match.capturedEnd();
        const QString name = match.captured(1).trimmed();
        const Escape escape = escape_after(written, syntax, in_json_string);
        if (!match.hasCaptured(1)) {
            append("${");
        } else if (auto placeholder = placeholder_for(name, scope)) {
            if (syntax == Syntax::Url && escape == Escape::None) {
                return bad_input(
                    QObject::tr("${%1} differs from VU to VU, so it cannot give the URL's scheme or host. "
                                "Only a variable of the plan, or an environment value, can.")
                        .arg(name));
            }
            placeholder->escape = escape;
            compiled.placeholders_.push_back(*placeholder);
            written += 'x';
        } else if (const auto value = fixed_value(name, scope)) {
            append(escaped(*value, escape));
        } else {
            return failure_of(value);
        }
    }
    append(text.mid(copied));
    return compiled;
}

std::optional<QString> TextTemplate::fill(const TemplateContext& context) const {
    QString text = start_;
    for (const Placeholder& placeholder : placeholders_) {
        const QString value =
            placeholder.kind == Placeholder::Kind::Value ? context.values[placeholder.first]
            : placeholder.kind == Placeholder::Kind::Uuid
                ? random_uuid()
                : QString::number(placeholder.kind == Placeholder::Kind::VuNumber
                                      ? context.vu_number
                                      : std::uniform_int_distribution(placeholder.first,
                                                                      placeholder.last)(context.random));
        // No escape helps here: servers read %2E%2E as two dots too.
        if (placeholder.escape == Escape::PathSegment && (value == u"." || value == u"..")) {
            return std::nullopt;
        }
        text += escaped(value, placeholder.escape) + placeholder.then;
    }
    return text;
}

QString as_literal(QString text) {
    return text.replace("${", "$${");
}

} // namespace kneepoint
