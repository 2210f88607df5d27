#include "core/cluster/bundle.h"

#include "core/base/files.h"
#include "core/plan/plan_file.h"
#include "core/plan/plan_texts.h"
#include "core/plan/secret_cells.h"
#include "core/plan/secrets.h"
#include "core/plan/tree.h"
#include "core/plan/validation.h"
#include "core/protocols/grpc/proto_files.h"

#include <QCborMap>

namespace kneepoint::cluster {
namespace {

/// Events and monitors stay with the coordinator, and so do their secrets.
void keep_only_load(Plan& plan) {
    plan.events.clear();
    plan.monitors.clear();
    plan.resources.clear();
}

std::vector<QString*> paths_in(Plan& plan) {
    std::vector<QString*> paths;
    visit_paths(plan, [&](QString& path) { paths.push_back(&path); });
    return paths;
}

std::vector<GrpcOptions*> proto_sources_in(Plan& plan) {
    std::vector<GrpcOptions*> sources;
    visit_enabled(plan, [&](Node& node) {
        if (node.is_request() && is_proto_source(node.request().grpc.proto)) {
            sources.push_back(&node.request().grpc);
        }
    });
    return sources;
}

} // namespace

Result<QByteArray> pack(Plan plan, const QProcessEnvironment& environment) {
    keep_only_load(plan);
    QCborMap files;
    qint64 size = 0;
    // A .proto file travels as a descriptor set, which holds its imports.
    for (GrpcOptions* grpc : proto_sources_in(plan)) {
        const auto set = read_descriptor_set(*grpc);
        if (!set) {
            return set;
        }
        *grpc = {grpc->proto + QString(".%1.protoset").arg(qHash(*set))};
        size += files.contains(grpc->proto) ? 0 : set->size();
        files[grpc->proto] = *set;
    }
    const QString json = plan_to_json(plan, QDir::root());
    size += json.size();
    for (const QString* path : paths_in(plan)) {
        if (files.contains(*path)) {
            continue;
        }
        if (size += QFileInfo(*path).size(); size > largest_bundle) {
            return bad_input(
                QObject::tr("With %1, the plan and its files are over the %2 MB that can be sent to agents.")
                    .arg(*path, QString::number(largest_bundle >> 20)));
        }
        const auto bytes = read_file_bytes(*path, largest_bundle);
        if (!bytes) {
            return bytes;
        }
        files[*path] = *bytes;
    }
    QCborMap values;
    for (const QString& name : environment_names(plan)) {
        if (environment.contains(name)) {
            values[name] = environment.value(name);
        }
    }
    return QCborMap{{"plan", json}, {"files", files}, {"values", values}}.toCborValue().toCbor();
}

bool has_secrets(Plan plan, const QProcessEnvironment& environment) {
    keep_only_load(plan);
    for (const DataSource& source : plan.data) {
        if (!SecretCells(read_data_table(source).value_or(DataTable())).is_empty()) {
            return true;
        }
    }
    return !secrets_of(plan, environment).isEmpty() || !plan.tls.cert_file.isEmpty();
}

Result<Plan> unpack(const QByteArray& bundle, const QDir& folder, QProcessEnvironment& environment) {
    const QCborValue map = QCborValue::fromCbor(bundle);
    for (const auto& [name, value] : map["values"].toMap()) {
        environment.insert(name.toString(), value.toString());
    }
    return plan_from_json(map["plan"].toString(), QDir::root()).and_then([&](Plan plan) -> Result<Plan> {
        keep_only_load(plan);
        if (!proto_sources_in(plan).empty()) {
            return bad_input(
                QObject::tr("A .proto file imports others, and an agent reads no file of its own."));
        }
        std::map<QString, QString> copies;
        for (QString* path : paths_in(plan)) {
            const QCborValue bytes = map["files"][*path];
            if (!bytes.isByteArray()) {
                return bad_input(
                    QObject::tr("The file %1 did not come with the plan, and an agent reads none of its own.")
                        .arg(*path));
            }
            // A file keeps its name, which a multipart form sends.
            const QString own_folder = QString::number(copies.size());
            const auto [copy, is_new] =
                copies.emplace(*path, folder.filePath(own_folder + '/' + QFileInfo(*path).fileName()));
            if (is_new) {
                folder.mkdir(own_folder);
                if (const auto written = write_file(copy->second, bytes.toByteArray()); !written) {
                    return failure_of(written);
                }
            }
            *path = copy->second;
        }
        return check_plan(plan).map([&] { return plan; });
    });
}

} // namespace kneepoint::cluster
