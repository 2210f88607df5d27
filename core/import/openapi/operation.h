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

/// The request's URL is the path and the query. What cannot be sent is added to `unsupported`.
Request request_for(const Operation& operation, Description& description, const Variables& variables,
                    QStringList& unsupported);

/// Each parameter of the path, with the word that comes before it.
NamedTexts parameters_in_path(const QString& path);

} // namespace kneepoint::openapi
