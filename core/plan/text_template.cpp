#include "core/plan/text_template.h"

#include "core/base/overloaded.h"
#include "core/plan/limits.h"
#include "core/plan/request.h"

#include <QObject>
#include <QRegularExpression>
#include <QStringEncoder>

namespace kneepoint {

Escape TextTemplate::escape_after(const QString& so_far, Syntax syntax, bool in_json_string) {
    static const QRegularExpression in_authority(R"(^\s*([a-zA-Z][a-zA-Z0-9+.-]*:/{0,2})?[^/?#]*$)");
    switch (syntax) {
    case Syntax::Url:
        if (in_authority.match(so_far).hasMatch()) {
            return Escape::None;
        }
        return so_far.contains('?') ? Escape::Percent : Escape::PathSegment;
    case Syntax::Json:
        return in_json_string ? Escape::JsonString : Escape::JsonValue;
    case Syntax::Cookie:
        return so_far.section(';', -1).contains('=') ? Escape::CookieValue : Escape::Header;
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

void TextTemplate::append_value(QString& text, const Value& value, Escape escape) const {
    if (const auto* whole = value.get_if<qint64>(); whole != nullptr && charset_.isEmpty()) {
        append_number(text, *whole);
    } else {
        append_escaped(text, value.text(),
                       escape == Escape::JsonValue && !value.is_text() ? Escape::None : escape, charset_);
    }
}

Result<std::optional<TextTemplate::Source>> TextTemplate::source_of(const Placeholder& placeholder,
                                                                    const Scope& scope, bool in_origin) {
    const QString& name = placeholder.name;
    const bool is_variable = scope.fixed.contains(name);
    // A variable that a later step changes may have been changed in a user's last pass, but an origin is
    // fixed.
    if (scope.given.contains(name) || (is_variable && !in_origin && scope.varying.contains(name))) {
        return ValueIndex{scope.varying.at(name)};
    }
    if (placeholder.kind == Placeholder::Kind::Expression) {
        if (!scope.add_expression) {
            return bad_input(QObject::tr("${js:…} works only in a request. Use a \"set\" step."));
        }
        return scope.add_expression(placeholder.argument()).map([](std::size_t index) {
            return std::optional<Source>(ExpressionIndex{index});
        });
    }
    return is_variable ? std::nullopt : std::optional<Source>(Generator::parse(name));
}

Result<TextTemplate> TextTemplate::compile(const std::vector<Segment>& segments, Syntax syntax,
                                           const Scope& scope) {
    TextTemplate compiled;
    compiled.charset_ = scope.charset;
    // Has an x in place of each slot.
    QString so_far;
    bool in_json_string = false;
    qsizetype size = 0;
    const auto append = [&](const QString& part) {
        size += part.size();
        (compiled.slots_.empty() ? compiled.start_ : compiled.slots_.back().then) += part;
        so_far += syntax == Syntax::Url || syntax == Syntax::Cookie ? part : QString();
        in_json_string = syntax == Syntax::Json && ends_in_json_string(part, in_json_string);
    };
    for (const Segment& segment : segments) {
        const auto* placeholder = std::get_if<Placeholder>(&segment);
        if (placeholder == nullptr || placeholder->kind == Placeholder::Kind::Filler) {
            append(placeholder == nullptr ? std::get<QString>(segment) : filler_mark);
            continue;
        }
        Escape escape = escape_after(so_far, syntax, in_json_string);
        const bool in_origin = syntax == Syntax::Url && escape == Escape::None;
        // Even a raw value must not add a header.
        const bool in_header = syntax == Syntax::Header || syntax == Syntax::Cookie;
        escape = !placeholder->is_raw ? escape : in_header ? Escape::Header : Escape::None;
        const auto source = source_of(*placeholder, scope, in_origin);
        if (!source) {
            return failure_of(source);
        }
        if (*source) {
            if (in_origin && !placeholder->is_raw) {
                return bad_input(
                    QObject::tr("${%1} differs from VU to VU, so it cannot give the URL's scheme or host. "
                                "Only a variable of the plan, or an environment value, can. If it is a path, "
                                "write ${raw:%1}.")
                        .arg(placeholder->name));
            }
            compiled.slots_.push_back({**source, placeholder->name, escape});
            compiled.ends_in_reference_ = compiled.ends_in_reference_ || in_origin;
            so_far += in_origin ? "x/" : "x";
        } else if (const auto value = fixed_value(*placeholder, scope)) {
            // A fixed value may be several cookies, as it is in a stored plan.
            QString text;
            compiled.append_value(text, *value, in_header ? Escape::Header : escape);
            append(text);
        } else {
            return failure_of(value);
        }
        if (size > limits::plan_bytes || (syntax == Syntax::Url && so_far.size() > limits::header_bytes)) {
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
        parts.back().second.charset_ = charset_;
        parts.emplace_back(then, TextTemplate());
    }
    return parts;
}

Result<> TextTemplate::append_slot(QString& text, const Slot& slot, const TemplateContext& context) const {
    const auto append = [&](const Value& value) { append_value(text, value, slot.escape); };
    return std::visit(Overloaded{[&](ValueIndex value) -> Result<> {
                                     if (!context.values[value.index]) {
                                         return bad_input(
                                             QObject::tr("No step has given ${%1} a value.").arg(slot.name));
                                     }
                                     append(*context.values[value.index]);
                                     return {};
                                 },
                                 [&](ExpressionIndex expression) {
                                     return context.expressions == nullptr
                                                ? Result<>()
                                                : context.expressions->evaluate(expression.index).map(append);
                                 },
                                 [&](const Generator& generator) {
                                     static thread_local QString generated;
                                     generated.resize(0);
                                     generator.append_to(generated, context.inputs);
                                     append_escaped(text, generated, slot.escape, charset_);
                                     return Result<>();
                                 }},
                      slot.source);
}

Result<> TextTemplate::fill(const TemplateContext& context, QString& text) const {
    text.resize(0);
    text += QStringView(start_);
    for (const Slot& slot : slots_) {
        const qsizetype start = text.size();
        if (Result<> appended = append_slot(text, slot, context); !appended) {
            return appended;
        }
        // No escape helps here: servers read %2E%2E as two dots too.
        if (const QStringView value = QStringView(text).mid(start);
            slot.escape == Escape::PathSegment && (value == u"." || value == u"..")) {
            return bad_input(QObject::tr("A value of \".\" or \"..\" would change the URL's path."));
        }
        text += QStringView(slot.then);
    }
    return {};
}

Result<QString> TextTemplate::fill(const TemplateContext& context) const {
    QString text;
    return fill(context, text).map([&] { return text; });
}

} // namespace kneepoint
