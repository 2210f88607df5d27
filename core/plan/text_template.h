#pragma once

#include "core/plan/request.h"

#include <QProcessEnvironment>

#include <map>
#include <random>

namespace kneepoint {

/// What `${name}` can mean at one place in a plan.
struct Scope {
    const QProcessEnvironment* environment = nullptr;
    /// The plan's own variables, which are the same for all VUs.
    std::map<QString, QString> fixed;
    /// Data columns and extracted values, as indexes into a VU's values.
    std::map<QString, std::size_t> varying;
};

/// With the plan's variables, each of which may use the environment and the others.
Result<Scope> scope_of(const NamedTexts& variables, const QProcessEnvironment& environment);

/// What one VU fills a template from.
struct TemplateContext {
    const std::vector<QString>& values;
    /// From 1.
    std::int64_t vu_number;
    std::mt19937_64& random;
};

/// Text with `${references}`. A value stays text: it is escaped for the place that it lands in.
class TextTemplate {
public:
    enum class Syntax { Plain, Url, Header, Json, Form, Xml };

    /// Whatever is the same for all VUs is filled in at once. `$${` stands for `${`.
    static Result<TextTemplate> compile(const QString& text, Syntax syntax, const Scope& scope);

    bool is_fixed() const { return placeholders_.empty(); }
    /// All of it, where it is fixed.
    const QString& start() const { return start_; }
    /// Nothing where a value would walk up a URL's path.
    std::optional<QString> fill(const TemplateContext& context) const;

private:
    enum class Escape { None, Percent, PathSegment, Header, JsonString, JsonValue, Xml };

    struct Placeholder {
        enum class Kind { Value, Uuid, Random, VuNumber };

        Kind kind = Kind::Value;
        /// The value's index, or the random number's range.
        std::int64_t first = 0;
        std::int64_t last = 0;
        Escape escape = Escape::None;
        QString then;
    };

    static Escape escape_after(const QString& written, Syntax syntax, bool in_json_string);
    static QString escaped(QString value, Escape escape);
    static std::optional<Placeholder> placeholder_for(const QString& name, const Scope& scope);

    QString start_;
    std::vector<Placeholder> placeholders_;
};

/// For text from elsewhere, so that nothing in it is taken for a reference.
QString as_literal(QString text);

} // namespace kneepoint
