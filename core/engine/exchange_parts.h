#pragma once

#include "core/protocols/http/message.h"
#include "core/protocols/http/response.h"

namespace kneepoint {

/// A redirect that was followed.
struct Hop {
    QUrl url;
    QString head;
};

/// The status line and all headers, a line each.
QString head_of(const Response& response);
/// One text, or for the redirects one for each request of the step. A step with no redirect has none of
/// those.
QByteArrayList texts_of(ExchangePart part, const MessageParts& sent, const Response& response,
                        const std::vector<Hop>& hops);

} // namespace kneepoint
