#pragma once

#include "core/plan/escaping.h"
#include "core/plan/generated_values.h"
#include "core/plan/scope.h"

namespace kneepoint {

/// Evaluates the expressions that `Scope::add_expression` has numbered, for the VU at hand.
class Expressions {
public:
    virtual Result<Value> evaluate(std::size_t expression) = 0;

protected:
    ~Expressions() = default;
};

/// What one VU fills a template from.
struct TemplateContext {
    const Values& values;
    GeneratorInputs inputs;
    /// Without this, each expression gives an empty text.
    Expressions* expressions = nullptr;
};

/// Text with placeholders, compiled for one scope. Each value is escaped for the place that it lands in.
class TextTemplate {
public:
    /// Values that are the same for all VUs are filled in at once.
    static Result<TextTemplate> compile(const std::vector<Segment>& segments, Syntax syntax,
                                        const Scope& scope);
    static Result<TextTemplate> compile(const QString& text, Syntax syntax, const Scope& scope) {
        return compile(parse_template(text), syntax, scope);
    }

    bool is_fixed() const { return slots_.empty(); }
    /// The text before the first value that differs between VUs. That is all of it, if the template is fixed.
    const QString& start() const { return start_; }
    /// A raw value follows a URL's origin directly, or stands in its place. What comes after `start` must
    /// then be read as a reference, since it could otherwise change the origin.
    bool ends_in_reference() const { return ends_in_reference_; }
    /// The template in parts: each a fixed text, and a template of the one value that follows it, if any
    /// does.
    std::vector<std::pair<QString, TextTemplate>> split() const;
    /// Fails where a value is missing, an expression fails, or a value would walk up a URL's path.
    Result<QString> fill(const TemplateContext& context) const;
    /// The same, in place of what `text` held, and in its buffer.
    Result<> fill(const TemplateContext& context, QString& text) const;
    /// Whether any value goes in as it is.
    bool has_unescaped_value() const { return std::ranges::count(slots_, Escape::None, &Slot::escape) > 0; }

private:
    struct ValueIndex {
        std::size_t index = 0;
    };
    struct ExpressionIndex {
        std::size_t index = 0;
    };
    using Source = std::variant<ValueIndex, ExpressionIndex, Generator>;

    /// A placeholder that each VU fills in, and the text that follows it.
    struct Slot {
        Source source;
        QString name;
        Escape escape = Escape::None;
        QString then;
    };

    static Escape escape_after(const QString& so_far, Syntax syntax, bool in_json_string);
    /// Nothing for a value that is the same for all VUs.
    static Result<std::optional<Source>> source_of(const Placeholder& placeholder, const Scope& scope,
                                                   bool in_origin);
    void append_value(QString& text, const Value& value, Escape escape) const;
    Result<> append_slot(QString& text, const Slot& slot, const TemplateContext& context) const;

    QString start_;
    std::vector<Slot> slots_;
    QByteArray charset_;
    bool ends_in_reference_ = false;
};

} // namespace kneepoint
