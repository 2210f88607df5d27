#pragma once

#include "core/import/postman/postman_values.h"

#include <QDir>

namespace kneepoint::postman {

struct RequestContext {
    /// For messages.
    QString name;
    /// The request's own, or the nearest one above it.
    const Value& auth;
    /// Of the files that it uploads.
    const QDir& folder;
    Variables& variables;
    ImportedPlan& imported;
};

Request request_of(const Value& item, const RequestContext& context);

} // namespace kneepoint::postman
