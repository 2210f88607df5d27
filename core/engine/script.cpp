#include "core/engine/script.h"

#include "core/plan/secrets.h"

#include <QEventLoop>

namespace kneepoint {
namespace {

Result<Message> build_message(const Request& request, const QUrl& url, const Plan& plan,
                              const QProcessEnvironment& environment) {
    MessageParts parts{.method = request.method,
                       .url = url,
                       .body = plan.body_bytes && takes_body(request)
                                   ? Body::growing(request.body)
                                   : Body{QString(request.body).remove(filler_mark).toUtf8()},
                       .version = plan.http,
                       .keep_alive = plan.keep_alive};
    for (const Header& given : request.headers) {
        const auto header = with_secrets(given, environment);
        if (!header) {
            return failure_of(header);
        }
        parts.headers.push_back(*header);
    }
    return make_message(parts);
}

} // namespace

Result<Script> prepare_script(const Plan& plan, const QProcessEnvironment& environment,
                              const StopFlag& stop) {
    if (const auto checked = check_settings(plan); !checked) {
        return failure_of(checked);
    }
    // Sockets and lookups on a thread that Qt did not start get no events until it has had a loop.
    const QEventLoop gives_this_thread_events;
    Script script{.timeout = from_seconds(plan.timeout_s),
                  .body_bytes = plan.body_bytes,
                  .connection_per_vu = plan.connection_per_vu,
                  .seed = plan.seed};
    for (std::size_t i = 0; i < plan.requests.size(); ++i) {
        const QUrl url = *parse_url(plan.requests[i].url);
        auto message = build_message(plan.requests[i], url, plan, environment);
        if (!message) {
            return bad_input(message.error().message, request_field(i, "headers"));
        }
        const std::size_t index =
            std::ranges::find_if(script.endpoints, [&](const Endpoint& known) { return known.serves(url); }) -
            script.endpoints.begin();
        if (index == script.endpoints.size()) {
            auto endpoint = prepare_endpoint(url, plan, stop);
            if (!endpoint) {
                if (endpoint.error().field.isEmpty()) {
                    endpoint.error().field = request_field(i, "url");
                }
                return failure_of(endpoint);
            }
            script.endpoints.push_back(std::move(*endpoint));
        }
        script.steps.push_back({index, std::move(*message), plan.requests[i].think});
    }
    return script;
}

} // namespace kneepoint
