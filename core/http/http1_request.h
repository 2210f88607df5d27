#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// The bytes of a request. The URL and the headers must have been checked. A given `Host`, `User-Agent` or
/// `Accept` wins over ours; `Content-Length` is always the body's own.
QByteArray http1_request(const QString& method, const QUrl& url, const std::vector<Header>& headers,
                         const QByteArray& body);

} // namespace kneepoint
