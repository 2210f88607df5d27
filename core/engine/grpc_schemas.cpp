#include "core/engine/grpc_schemas.h"

#include "core/engine/wire_request.h"
#include "core/net/page_fetcher.h"
#include "core/plan/masking.h"
#include "core/plan/tree.h"
#include "core/protocols/grpc/proto_files.h"
#include "core/protocols/grpc/reflection.h"

#include <QEventLoop>

namespace kneepoint {
namespace {

Result<GrpcSchema> schema_in_file(const GrpcOptions& options) {
    return at_field(read_descriptor_set(options).and_then(GrpcSchema::of), "proto");
}

/// It sends the call's metadata, as far as that is known before any VU.
Result<GrpcSchema> schema_from_server(const QString& service, const RequestTemplate& call,
                                      const Endpoint& endpoint, const StopFlag& stop) {
    constexpr int unimplemented = 12;
    PageFetcher fetcher(endpoint);
    MessageParts parts = call.known_parts();
    std::erase_if(parts.headers, [](const Header& header) { return header.is("grpc-timeout"); });
    const auto ask = [&](const QString& path, const std::string& frames) {
        parts.url = call.url().resolved(QUrl(path));
        parts.encoded.emplace().append_copy(frames);
        return fetcher.fetch(parts, std::chrono::seconds(10), stop)
            .and_then([&](const PageFetcher::Page& page) -> Result<std::optional<QByteArray>> {
                const std::string_view given = page.response.headers.first("grpc-status");
                const int status = grpc_status_of(given);
                if (status == unimplemented || page.status == 404) {
                    return std::nullopt;
                }
                if (status != 0) {
                    return cannot_run(
                        QObject::tr("it responds with %1")
                            .arg(label_of(given.empty() ? http_cause(page.status) : grpc_cause(status))));
                }
                return page.response.body;
            });
    };
    return reflect(service, ask).and_then(GrpcSchema::of).map_error([&](const Error& error) {
        return Error{
            Error::Kind::CannotRun,
            QObject::tr(
                R"(%1 was asked for its services by reflection, but %2. Check the address, or give the .proto file as "proto".)")
                .arg(endpoint.shown_host, error.message),
            "url"};
    });
}

} // namespace

Result<GrpcMethod> GrpcSchemas::method_of(const GrpcOptions& options, const RequestTemplate& call,
                                          const Endpoint& endpoint, const StopFlag& stop) {
    const QString name = call.url().path().section('/', -2, -1, QString::SectionSkipEmpty);
    if (!call.has_fixed_url() || !name.contains('/')) {
        return bad_input(
            QObject::tr("Name the method in the URL, as in http://localhost:50051/package.Service/"
                        "Method. It must be the same for all VUs."),
            "url");
    }
    const QString service = name.section('/', 0, 0);
    const QString source = options.proto.isEmpty() ? call.url().authority() + '/' + service
                                                   : options.proto + '\n' + options.import_paths.join('\n');
    if (!known_.contains(source)) {
        const auto schema = options.proto.isEmpty() ? schema_from_server(service, call, endpoint, stop)
                                                    : schema_in_file(options);
        if (!schema) {
            return failure_of(schema);
        }
        known_.emplace(source, *schema);
    }
    return known_.at(source).method(name);
}

Result<GrpcSchema> schema_of_step(const Plan& plan, NodeId step, const QProcessEnvironment& environment,
                                  const StopFlag& stop) {
    const Request& written = find_node(plan, step)->request();
    if (!written.grpc.proto.isEmpty()) {
        return schema_in_file(written.grpc);
    }
    const QEventLoop gives_this_thread_events;
    return scope_of(variables_of(plan), environment).and_then([&](const Scope& scope) {
        Request request{.url = origin_of(written), .auth = written.auth, .protocol = Protocol::Grpc};
        // What only a VU knows is left out.
        const auto is_known = [&](const QString& text) {
            return TextTemplate::compile(text, Syntax::Header, scope).has_value();
        };
        for (const std::vector<Header>* headers : {&written.headers, &plan.headers}) {
            std::ranges::copy_if(*headers, std::back_inserter(request.headers), [&](const Header& header) {
                return is_known(header.value) && !has_header(request.headers, qPrintable(header.name));
            });
        }
        request.auth = is_known(request.auth.user + request.auth.secret) ? request.auth : Auth();
        BodyStore bodies;
        return RequestTemplate::compile(as_sent(request, plan), plan, {}, scope, bodies)
            .and_then([&](const RequestTemplate& call) {
                return EndpointMaker::of(plan, scope, {})
                    .and_then([&](EndpointMaker maker) { return maker.prepare(call.url(), request, stop); })
                    .and_then([&](const Endpoint& endpoint) {
                        return schema_from_server({}, call, endpoint, stop);
                    });
            });
    });
}

} // namespace kneepoint
