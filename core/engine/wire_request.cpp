#include "core/engine/wire_request.h"

#include "core/base/http_status.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

/// An empty value only removes the header.
void replace_headers(Request& request, const std::vector<Header>& headers) {
    for (const Header& header : headers) {
        std::erase_if(request.headers, [&](const Header& each) { return each.is(qPrintable(header.name)); });
        if (!header.value.isEmpty()) {
            request.headers.push_back(header);
        }
    }
}

} // namespace

Request as_sent(Request request, const Plan& plan) {
    static const QRegularExpression socket_io_event(R"(^\d+(/[^,]*,\d*)?[\[{])");
    switch (request.protocol) {
    case Protocol::Http:
        return request;
    case Protocol::WebSocket:
        // The connection adds a key of its own, and knows no extension.
        replace_headers(request, {{"Connection", "Upgrade"},
                                  {"Upgrade", "websocket"},
                                  {"Sec-WebSocket-Version", "13"},
                                  {"Sec-WebSocket-Key"},
                                  {"Sec-WebSocket-Extensions"},
                                  {"Content-Type"}});
        request.method = "GET";
        if (request.expect.status.empty()) {
            request.expect.status = {http_switching_protocols};
        }
        break;
    case Protocol::Message:
        // The type is not sent. It says how values are escaped.
        if (body_text_of(request).contains(socket_io_event)) {
            request.headers = {{"Content-Type", "application/json"}};
        }
        request.method.clear();
        break;
    case Protocol::Grpc:
        replace_headers(
            request,
            {{"Content-Type", "application/grpc"},
             {"TE", "trailers"},
             {"grpc-accept-encoding"},
             {"grpc-timeout",
              QString::number(std::llround(1000 * request.timeout_s.value_or(plan.timeout_s))) + 'm'}});
        request.method = "POST";
    }
    request.follow_redirects = false;
    return request;
}

} // namespace kneepoint
