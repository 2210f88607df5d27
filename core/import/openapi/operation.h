#pragma once

#include "core/import/openapi/description.h"

#include <QSet>

namespace kneepoint::openapi {

struct Operation {
    QString method;
    QString path;
    const Value* path_item = nullptr;
    const Value* own = nullptr;

    QString label() const { return method + ' ' + path; }
};

/// Names the values that the file does not give.
struct Variables {
    /// By the user.
    QSet<QString> given;
    /// Parameters such as `id`, which stand for different things in different paths.
    QSet<QString> ambiguous;
};

struct BuiltRequest {
    /// Its URL is the path and the query.
    Request request;
    QStringList unsupported;
    /// The variables of its login.
    QStringList credentials;
    /// How to give those, and which others would do.
    QString login_advice;
};

BuiltRequest request_for(const Operation& operation, Description& description, const Variables& variables);

/// Each parameter of the path, with the word that comes before it.
NamedTexts parameters_in_path(const QString& path);

} // namespace kneepoint::openapi
