#include "core/store/run_schema.h"

#include "core/base/files.h"
#include "core/metrics/record_json.h"
#include "core/store/run_file.h"

#include <QJsonArray>

namespace kneepoint::run_schema {
namespace {

tl::unexpected<Error> not_a_run(const QString& path) {
    return bad_input(
        QObject::tr("%1 is not a Kneepoint run. Runs are the .kneepoint files that the window keeps, and "
                    "that `kneepoint run --out` writes.")
            .arg(path));
}

} // namespace

QJsonDocument details_of(const RunInfo& info, const QStringList& threshold_order) {
    QJsonArray examples;
    std::ranges::transform(info.examples, std::back_inserter(examples), example_json);
    QJsonArray agents;
    std::ranges::transform(info.agents, std::back_inserter(agents), agent_json);
    QJsonObject details{{"agents", agents},
                        {"examples", examples},
                        {"notes", QJsonArray::fromStringList(info.notes)},
                        {"command_faults", QJsonArray::fromStringList(info.command_faults)},
                        {"threshold_order", QJsonArray::fromStringList(threshold_order)},
                        {"steered", info.steered},
                        {"imported", info.imported},
                        {"has_statuses", info.known.statuses},
                        {"has_bytes_in", info.known.bytes_in},
                        {"has_bytes_out", info.known.bytes_out}};
    for (const auto& [key, member] : resource_keys) {
        details[key] = static_cast<qint64>(info.resources.*member);
    }
    return QJsonDocument(details);
}

void read_details(const QJsonDocument& details, RunInfo& info) {
    info.command_faults = details["command_faults"].toVariant().toStringList();
    info.steered = details["steered"].toBool();
    info.imported = details["imported"].toBool();
    info.known = {details["has_statuses"].toBool(), details["has_bytes_in"].toBool(),
                  details["has_bytes_out"].toBool()};
    info.notes = details["notes"].toVariant().toStringList();
    std::ranges::transform(details["examples"].toArray(), std::back_inserter(info.examples),
                           example_from_json);
    std::ranges::transform(details["agents"].toArray(), std::back_inserter(info.agents), agent_from_json);
    for (const auto& [key, member] : resource_keys) {
        info.resources.*member = details[key].toInteger();
    }
}

tl::unexpected<Error> damaged(const QString& path, const QString& reason) {
    return bad_input(
        QObject::tr("%1 is damaged (%2). Restore it from a copy, or run its plan again.").arg(path, reason));
}

Result<std::unique_ptr<Database>> open_run(const QString& path) {
    if (const auto readable = check_readable(path); !readable) {
        return failure_of(readable);
    }
    if (!looks_like_run_file(path)) {
        return not_a_run(path);
    }
    auto database = std::make_unique<Database>(path);
    const int id = database->value_of("PRAGMA application_id").toInt();
    const int version = database->value_of("PRAGMA user_version").toInt();
    if (!database->fault().isEmpty()) {
        return damaged(path, database->fault());
    }
    if (id != application_id) {
        return not_a_run(path);
    }
    if (version > run_format_version) {
        return bad_input(
            QObject::tr("%1 is in format %2, from a newer Kneepoint; this one reads format %3. Update "
                        "Kneepoint to open it.")
                .arg(path, QString::number(version), QString::number(run_format_version)));
    }
    return database;
}

} // namespace kneepoint::run_schema
