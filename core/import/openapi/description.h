#pragma once

#include "core/import/import_limits.h"
#include "core/import/imported_plan.h"

namespace kneepoint::openapi {

/// An OpenAPI file, with its references. It fetches nothing, and bounds the work that they can cause.
class Description {
public:
    Description(const Value& file, QStringList& unsupported) : root(file), unsupported_(unsupported) {}

    /// What a `$ref` leads to, or else the value itself. Null where it leads nowhere, which is listed.
    const Value& resolved(const Value& value);

    /// What the file gives for a parameter, a media type or a schema: an example, a default, or the first of
    /// its choices. Null if it gives none.
    Value given_for(const Value& holder);

    /// The same from a schema, also through its parts and its items.
    Value given_by_schema(const Value& schema);

    /// Gives the placeholder for a property that has no value.
    using Missing = std::function<QString(const QString& name)>;
    /// Names and JSON texts: the members that an object of this schema needs, and those with a given value.
    NamedTexts members_for(const Value& schema, const Missing& missing);
    QString json_for(const Value& schema, const QString& name, const Missing& missing);

    bool has_gone_too_far() const { return work_left_ < 0; }

    const Value& root;

private:
    /// A schema with its `allOf`, and the first of its `oneOf` or `anyOf`.
    struct Shape {
        std::vector<const Value::Member*> properties;
        QStringList required;
        const Value* items = nullptr;
        QString type;
        Value given;
    };

    const Value& target_of(const QString& reference);
    void merge(const Value& schema, Shape& shape, int depth = 0);
    NamedTexts members_for(const Shape& shape, const Missing& missing);

    QStringList& unsupported_;
    QHash<QString, const Value*> targets_;
    /// The schemas that are being written, from the outermost.
    std::vector<const Value*> open_;
    qint64 work_left_ = import_limits::expanded_values;
};

} // namespace kneepoint::openapi
