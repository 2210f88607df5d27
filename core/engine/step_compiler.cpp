#include "core/engine/step_compiler.h"

namespace kneepoint {

Result<CompiledStep> StepCompiler::compile(NodeId node, const Request& request, const QUrl& previous,
                                           bool continues, Scope& scope) {
    scope.charset = request.charset.toLatin1();
    const auto text = RequestTemplate::compile(request, plan_, previous, scope, bodies_);
    const auto checks =
        text.and_then([&](const auto&) { return ResponseChecks::compile(request, continues, scope); });
    return checks.and_then([&](const auto&) { return endpoint_for(text->url(), request); })
        .map([&](std::size_t endpoint) {
            CompiledStep step{.node = node,
                              .endpoint = endpoint,
                              .request = *text,
                              .checks = *checks,
                              .keep = request.resources ? Response::Keep::All : checks->needs(),
                              .follows_redirects = request.follow_redirects.value_or(plan_.follow_redirects),
                              .redirect_rules = {request.redirects_with_get, request.redirects_with_login},
                              .timeout = timeout_for(request),
                              .retry = request.retry,
                              .resources = std::optional<ResourceFilter>(request.resources)};
            if (request.stream.kind != StreamOptions::Kind::None) {
                step.stream.emplace(request.stream, plan_, node);
            }
            if (text->is_fixed()) {
                step.message = make_message(*text->fill({{}}), compiled_.endpoints[endpoint].framing);
            }
            return step;
        });
}

Result<std::size_t> StepCompiler::endpoint_for(const QUrl& url, const Request& request) {
    std::vector<Endpoint>& known = compiled_.endpoints;
    const std::size_t index =
        std::ranges::find_if(known, [&](const Endpoint& each) { return each.serves(url); }) - known.begin();
    return index < known.size() ? index
                                : endpoints_.prepare(url, request, stop_).map([&](const Endpoint& endpoint) {
                                      known.push_back(endpoint);
                                      return index;
                                  });
}

std::size_t StepCompiler::timeout_for(const Request& request) {
    std::vector<Nanos>& known = compiled_.timeouts;
    const Nanos timeout = from_seconds(request.timeout_s.value_or(plan_.timeout_s));
    if (std::ranges::count(known, timeout) == 0) {
        known.push_back(timeout);
    }
    return std::ranges::find(known, timeout) - known.begin();
}

} // namespace kneepoint
