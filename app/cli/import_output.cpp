#include "app/cli/import_output.h"

#include "app/cli/console.h"
#include "app/cli/target_options.h"
#include "core/base/printable.h"
#include "core/import/base_url.h"
#include "core/import/import_wording.h"
#include "core/import/plan_import.h"
#include "core/report/summary_text.h"
#include "core/run/output_paths.h"

#include <QFileInfo>
#include <QJsonArray>

namespace kneepoint {
namespace {

QJsonObject json_of(const ImportedPlan& imported, const QStringList& files) {
    QJsonArray hosts;
    for (const auto& [name, requests, chosen, is_identity_provider] : imported.hosts) {
        hosts << QJsonObject{{"name", name},
                             {"requests", requests},
                             {"chosen", chosen},
                             {"identity_provider", is_identity_provider}};
    }
    QJsonArray items;
    for (const ImportItem& item : imported.items) {
        items << QJsonObject{{"label", item.label}, {"detail", item.detail}, {"chosen", item.chosen}};
    }
    QJsonArray correlations;
    for (const auto& [name, from, used_in, extractor] : imported.correlations) {
        correlations << QJsonObject{{"name", name},
                                    {"from", from},
                                    {"used_in", QJsonArray::fromStringList(used_in)},
                                    {"kind", extractor_keys[static_cast<int>(extractor.kind)]},
                                    {"expression", extractor.expression}};
    }
    return {{"requests", request_count(imported)},
            {"unsupported", QJsonArray::fromStringList(imported.unsupported)},
            {"notes", QJsonArray::fromStringList(imported.notes)},
            {"hosts", hosts},
            {"items", items},
            {"correlations", correlations},
            {"unresolved", QJsonArray::fromStringList(imported.unresolved)},
            {"missing", QJsonArray::fromStringList(imported.missing)},
            {"data_files", QJsonArray::fromStringList(files)}};
}

QString text_of(const ImportedPlan& imported, const QString& path, const QStringList& files) {
    QString text = QObject::tr("Wrote %1. Read its URLs and its load before you run it.\n\n").arg(path);
    const auto add = [&](const QString& heading, const QStringList& lines) {
        for (const QString& line : lines) {
            text += text_row(heading, printable(line));
        }
    };
    add(QObject::tr("Requests"), {QString::number(request_count(imported))});
    add(QObject::tr("Profile"), {describe_load(imported.plan)});
    add(QObject::tr("Data"), files.size() > 1 ? QStringList(QFileInfo(files.first()).path()) : files);
    for (const ImportedHost& host : imported.hosts) {
        add(QObject::tr("Host"), {(host.chosen ? QObject::tr("%1: %2 recorded")
                                               : QObject::tr("%1: %2 recorded, and left out; --host chooses"))
                                      .arg(host.name, QString::number(host.requests))});
    }
    for (const ImportItem& item : imported.items) {
        if (imported.kind == ImportedPlan::Kind::AccessLog) {
            add(item.chosen ? QObject::tr("URLs") : QObject::tr("Not chosen"),
                {item.label + ": " + item.detail});
        }
    }
    for (const Correlation& correlation : imported.correlations) {
        add(QObject::tr("Value"), {sentence_for(correlation)});
    }
    add(QObject::tr("No source"), imported.unresolved);
    add(QObject::tr("Note"), imported.notes);
    add(QObject::tr("Left out"), imported.unsupported);
    if (!imported.missing.isEmpty()) {
        add(QObject::tr("To give"),
            {QObject::tr("%1. The plan runs once each has a value, from --var NAME=VALUE or a data file.")
                 .arg(imported.missing.join(", ")) +
             (imported.kind == ImportedPlan::Kind::OpenApi
                  ? QObject::tr(" --skip-missing leaves out the operations that lack one.")
                  : QString())});
    }
    return text;
}

} // namespace

void ImportOutput::declare(Arguments& arguments) {
    arguments.required("--to", "PLAN.json", to_, "The plan to write");
    arguments.flag("--force", force_, "Replace that file if it exists");
    arguments.text("--base", "URL", base_, "Send the tested site's requests there instead");
    arguments.texts("--var", "NAME=VALUE", values_,
                    "A variable's value, or a property as with jmeter -J. May be repeated");
    arguments.texts("--only", "PATTERN", options.only,
                    "Keep only the requests whose label matches, as 'GET /orders' would");
    arguments.texts("--except", "PATTERN", options.except, "Leave out those that match");
    arguments.texts("--also", "PATTERN", options.also,
                    "Keep those that match, though they are left out by default");
    arguments.texts("--host", "HOST", options.hosts,
                    "Recordings and logs: keep this host's requests. May be repeated (the tested site)");
    arguments.flag("--keep-assets", options.keep_assets,
                   "Recordings: keep images, styles, scripts and fonts");
    arguments.flag("--keep-cookies", options.keep_cookies, "Recordings: keep the recorded cookies");
    arguments.json(json_);
}

Result<> ImportOutput::prepare(const QStringList& inputs) {
    return check_outputs(inputs, {to_})
        .and_then([&]() -> Result<> {
            // An empty file, as mktemp makes, holds nothing to lose.
            return force_ || QFileInfo(to_).size() == 0
                       ? Result<>()
                       : bad_input(QObject::tr("%1 exists, so it is left alone. Choose another name, or add "
                                               "--force to replace it.")
                                       .arg(to_));
        })
        .and_then([&] { return read_base(base_.value_or("")); })
        .and_then([&](const QString& base) {
            options.base = base;
            return variables_from_flags(values_);
        })
        .map([&](const NamedTexts& values) { options.values = values; });
}

Result<Exit> ImportOutput::write(const ImportSource& source) const {
    return plan_from(source, options)
        .and_then([&](const ImportedPlan& imported) {
            return check_outputs(files_read_by(imported.plan), {to_})
                .and_then([&] { return save_imported(imported, to_); })
                .and_then([&](const QStringList& files) {
                    return json_ ? print(json_of(imported, files)) : print(text_of(imported, to_, files));
                });
        })
        .map([] { return Exit::Done; });
}

} // namespace kneepoint
