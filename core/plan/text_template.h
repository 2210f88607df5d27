#pragma once

#include "core/base/result.h"
#include "core/base/value.h"
#include "core/plan/template_syntax.h"

#include <QProcessEnvironment>

#include <map>
#include <random>

namespace kneepoint {

/// What `${name}` can mean at one place in a plan.
struct Scope {
    const QProcessEnvironment* environment = nullptr;
    /// The plan's own variables, which are the same for all VUs.
    std::map<QString, Value> fixed;
    /// Data columns and extracted values, as indexes into a VU's values.
    std::map<QString, std::size_t> varying;
};

/// The scope of the plan's variables, each of which may use the environment and the others.
Result<Scope> scope_of(const Value::Object& variables, const QProcessEnvironment& environment);

/// What one VU fills a template from.
struct TemplateContext {
    const std::vector<Value>& values;
    /// From 1.
    std::int64_t vu_number;
    std::mt19937_64& random;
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
    /// The template in parts: each a fixed text, and a template of the one value that follows it, if any
    /// does.
    std::vector<std::pair<QString, TextTemplate>> split() const;
    /// Nothing where a value would walk up a URL's path.
    std::optional<QString> fill(const TemplateContext& context) const;

private:
    enum class Escape { None, Percent, PathSegment, Header, JsonString, JsonValue, Xml };

    /// A placeholder that each VU fills in, and the text that follows it.
    struct Slot {
        Placeholder placeholder;
        /// Set for a data column or an extracted value.
        std::optional<std::size_t> value_index;
        Escape escape = Escape::None;
        QString then;

        Value value_in(const TemplateContext& context) const;
    };

    static Escape escape_after(const QString& url_so_far, Syntax syntax, bool in_json_string);
    static QString escaped(const Value& value, Escape escape);
    static std::optional<Slot> slot_for(const Placeholder& placeholder, const Scope& scope);

    QString start_;
    std::vector<Slot> slots_;
};

} // namespace kneepoint
