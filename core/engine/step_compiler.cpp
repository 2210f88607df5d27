#include "core/engine/step_compiler.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/engine/wire_request.h"

namespace kneepoint {
namespace {

/// Null for what only a VU can fill in.
Value without_placeholders(const Value& value) {
    if (value.is_object()) {
        Value::Object members;
        for (const Value::Member& member : value.members()) {
            if (const Value known = without_placeholders(member.value); !has_placeholders(member.name)) {
                members.push_back({member.name, known});
            }
        }
        return members;
    }
    if (value.is_list()) {
        Value::List items;
        std::ranges::transform(value.items(), std::back_inserter(items), without_placeholders);
        std::erase(items, Value());
        return items;
    }
    return has_placeholders(value.text()) ? Value() : value;
}

/// Finds a mistyped field before the run, where it would fail every VU.
Result<> check_fields(const Request& call, const GrpcMethod& method) {
    std::string unused;
    const std::optional<Value> message = parse_json_value(body_text_of(call).toUtf8());
    return message && (message->is_object() || message->is_list())
               ? method.encode(to_json(without_placeholders(*message)).toStdString(), unused)
               : Result<>();
}

/// The checks see the reply as JSON, and the call's status is judged with its stream.
void aim_checks_at_reply(Request& call, const GrpcMethod& method) {
    call.expect.status = {200};
    for (auto& [path, text] : call.expect.json) {
        path = method.path_in_reply(path);
    }
    for (QString& path : call.expect.has) {
        path = method.path_in_reply(path);
    }
    for (Extractor& extractor : call.extract) {
        if (extractor.kind == Extractor::Kind::Json && extractor.source.isEmpty()) {
            extractor.expression = method.path_in_reply(extractor.expression);
        }
    }
}

Result<> decode_base64(std::string_view text, std::string& bytes) {
    const auto decoded = QByteArray::fromBase64Encoding(QByteArrayView(text).trimmed().toByteArray(),
                                                        QByteArray::AbortOnBase64DecodingErrors);
    bytes += view_of(*decoded);
    return decoded ? Result<>() : bad_input(QObject::tr("The message is not Base64."));
}

} // namespace

Result<CompiledStep> StepCompiler::compile(NodeId node, const Request& written, const QUrl& previous,
                                           bool continues, Scope& scope) {
    Request request = as_sent(written, plan_);
    scope.charset = request.charset.toLatin1();
    const auto text = RequestTemplate::compile(request, plan_, previous, scope, bodies_);
    if (!text) {
        return failure_of(text);
    }
    CompiledStep step{.node = node,
                      .request = *text,
                      .follows_redirects = request.follow_redirects.value_or(plan_.follow_redirects),
                      .redirect_rules = {request.redirects_with_get, request.redirects_with_login},
                      .timeout = timeout_for(request),
                      .retry = request.retry,
                      .resources = std::optional<ResourceFilter>(request.resources)};
    if (request.stream.kind != StreamOptions::Kind::None || request.protocol == Protocol::Grpc) {
        step.stream.emplace(request.stream, plan_, node);
    }
    if (request.protocol == Protocol::WebSocket) {
        step.socket.emplace(CompiledSocket{request.socket.keeps_open});
        for (const auto& [heard, reply] : request.socket.replies) {
            step.socket->replies[heard.toStdString()] = reply.toStdString();
        }
    }
    const bool is_message = request.protocol == Protocol::Message;
    return (is_message                           ? compile_message(request, scope, step)
            : request.protocol == Protocol::Grpc ? compile_call(request, step)
                                                 : Result<>())
        .and_then([&] { return ResponseChecks::compile(request, continues, scope); })
        .and_then([&](const ResponseChecks& checks) {
            step.checks = checks;
            step.keep = request.resources ? Response::Keep::All : checks.needs();
            return is_message ? 0 : endpoint_for(text->url(), request);
        })
        .and_then([&](std::size_t endpoint) {
            step.endpoint = endpoint;
            return !text->is_fixed()
                       ? Result<>()
                       : at_field(step.request.fill({{}}), "body").map([&](const MessageParts& parts) {
                             step.message = is_message
                                                ? Message{.body = parts.sent_body()}
                                                : make_message(parts, compiled_.endpoints[endpoint].framing);
                         });
        })
        .map([&] { return std::move(step); });
}

Result<> StepCompiler::compile_message(Request& request, Scope& scope, CompiledStep& step) {
    const MessageOptions& message = request.message;
    step.socket_message = {message.sends, message.is_base64};
    if (message.is_base64) {
        step.request.encode_with(decode_base64);
    }
    if (!message.await) {
        return {};
    }
    // A limit on time judges the reply, and does not choose it.
    Request filter{.expect = *message.await};
    if (const auto max_ms = std::exchange(filter.expect.max_ms, {})) {
        request.expect.max_ms = std::min(*max_ms, request.expect.max_ms.value_or(*max_ms));
    }
    return at_field(ResponseChecks::compile(filter, false, scope), "await")
        .map([&](const ResponseChecks& checks) { step.socket_message->filter = checks; });
}

Result<> StepCompiler::compile_call(Request& request, CompiledStep& step) {
    return endpoint_for(step.request.url(), request)
        .and_then([&](std::size_t endpoint) {
            return schemas_.method_of(request.grpc, step.request, compiled_.endpoints[endpoint], stop_);
        })
        .and_then([&](const GrpcMethod& method) -> Result<> {
            if (!method.gives_stream() && request.stream != StreamOptions()) {
                return bad_input(QObject::tr("This method gives one reply, and no stream."), "stream");
            }
            step.stream->grpc = method;
            step.stream->grpc_statuses = request.expect.status;
            step.request.encode_with(std::bind_front(&GrpcMethod::encode, method));
            aim_checks_at_reply(request, method);
            return at_field(check_fields(request, method), "body");
        });
}

Result<std::size_t> StepCompiler::endpoint_for(const QUrl& url, const Request& request) {
    std::vector<Endpoint>& known = compiled_.endpoints;
    const std::size_t index =
        std::ranges::find_if(known,
                             [&](const Endpoint& each) { return each.serves(url, request.protocol); }) -
        known.begin();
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
