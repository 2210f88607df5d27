#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// The bytes of a request. The URL and the headers must have been checked. A given `Host`, `User-Agent` or
/// `Accept` wins over ours; `Content-Length` is always the body's own.
QByteArray http1_request(const QString& method, const QUrl& url, const std::vector<Header>& headers,
                         const QByteArray& body);

/// The same up to the `Content-Length`, for a body whose length is not yet known.
QByteArray http1_head_start(const QString& method, const QUrl& url, const std::vector<Header>& headers);
QByteArray http1_head_end(qint64 body_bytes);

} // namespace kneepoint
