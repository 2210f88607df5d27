#include "core/import/plan_import.h"

#include "core/base/json_parser.h"
#include "core/import/access_log/log_plan.h"
#include "core/import/base_url.h"
#include "core/import/curl/curl_reader.h"
#include "core/import/har/har_reader.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_reader.h"
#include "core/import/openapi/openapi_reader.h"
#include "core/import/postman/postman_reader.h"
#include "core/import/yaml_reader.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"
#include "core/plan/secrets.h"
#include "core/plan/tree.h"
#include "core/plan/validation.h"

#include <QJsonObject>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// What every import ends with.
Result<ImportedPlan> finished(ImportedPlan imported) {
    if (!imported.has_load) {
        imported.plan.load = RateLoad{Profile({{0, 0}, {30, 10}})};
    }
    link_nodes(imported.plan);
    if (plan_to_json(imported.plan, {}).size() > limits::plan_bytes) {
        imported.refusal = QObject::tr("The plan would be larger than %1 MB. Leave out the largest bodies.")
                               .arg(limits::plan_bytes >> 20);
    }
    if (const auto checked = check_plan(imported.plan); !checked && imported.refusal.isEmpty()) {
        imported.notes << QObject::tr("The plan cannot run yet. %1: %2")
                              .arg(checked.error().field, checked.error().message);
    }
    for (QStringList* sentences : {&imported.unsupported, &imported.notes, &imported.unresolved}) {
        sentences->removeDuplicates();
    }
    return imported;
}

/// Checks the options before `read` gets them, and finishes its plan.
ImportSource checked(ImportSource read) {
    return [read = std::move(read)](ImportOptions options) -> Result<ImportedPlan> {
        for (const QString& pattern : options.only + options.except + options.also) {
            if (const auto valid = check_pattern(pattern); !valid) {
                return failure_of(valid);
            }
        }
        return read_base(options.base)
            .and_then([&](const QString& base) {
                options.base = base;
                return read(options);
            })
            .and_then(finished);
    };
}

/// For a reader that leaves the origins as its file has them.
ImportSource rebased(ImportSource read) {
    return [read = std::move(read)](const ImportOptions& options) {
        return read(options).map([&](ImportedPlan imported) {
            aim_at_base(options.base, imported);
            return imported;
        });
    };
}

Result<Value> read_document(const QString& text) {
    if (!QStringView(text).trimmed().startsWith('{')) {
        return parse_yaml(text);
    }
    if (auto value = parse_json_value(text.toUtf8())) {
        return std::move(*value);
    }
    return parse_json(text).and_then([](const QJsonDocument&) -> Result<Value> {
        return bad_input(QObject::tr("The JSON is nested too deeply, or has too many values."));
    });
}

Result<ImportSource> open_text(const QString& text, const QDir& folder) {
    static const QRegularExpression yaml_start(R"re((*ANYCRLF)^["']?(openapi|swagger)["']?\s*:)re",
                                               QRegularExpression::MultilineOption);
    const QString trimmed = text.trimmed();
    const auto unknown = bad_input(QObject::tr(
        "This is not a JMeter plan (JMX), a HAR file, an OpenAPI file, a Postman collection, an access "
        "log or a curl command. Choose a file of one of those kinds."));
    if (trimmed.isEmpty()) {
        return bad_input(QObject::tr("The file is empty. Save it again."));
    }
    if (trimmed.startsWith('<')) {
        return rebased(
            [=](const ImportOptions& options) { return read_jmx(trimmed, folder, options.values); });
    }
    if (is_curl_command(text)) {
        return rebased([=](const ImportOptions&) { return read_curl(text, folder); });
    }
    if (trimmed.startsWith('{') || trimmed.startsWith('/')) {
        const auto json = parse_json(text);
        if (!json || json->object().contains("log")) {
            return json.and_then(har::open_har);
        }
    } else if (!text.contains(yaml_start)) {
        return unknown;
    }
    return read_document(text).and_then([&](Value root) -> Result<ImportSource> {
        if (!root["openapi"].is_null() || !root["swagger"].is_null()) {
            return openapi::open_description(std::move(root));
        }
        if (postman::is_postman_file(root)) {
            return postman::open_collection({std::move(root)}, folder).map(rebased);
        }
        return unknown;
    });
}

template <typename T>
Result<T> read_file_as(const QString& path, const std::function<Result<T>(const QString&)>& read) {
    return read_text_file(path, import_limits::file_bytes).and_then([&](const QString& text) {
        return read(text).map_error([&](const Error& error) { return located_in(path, error); });
    });
}

Result<ImportSource> open_postman_files(const QStringList& paths) {
    std::vector<Value> files;
    for (const QString& path : paths) {
        auto file = read_file_as<Value>(path, [](const QString& text) {
            return read_document(text).and_then([](Value root) -> Result<Value> {
                if (postman::is_postman_file(root)) {
                    return root;
                }
                return bad_input(QObject::tr("Several files must be the parts of an access log, or a Postman "
                                             "collection and its environments. Import this one alone."));
            });
        });
        if (!file) {
            return failure_of(file);
        }
        files.push_back(std::move(*file));
    }
    return postman::open_collection(std::move(files), QFileInfo(paths.first()).absoluteDir()).map(rebased);
}

/// The first name that is free, or whose file has this content already.
QString place_for(const MadeFile& file, const QString& plan_path) {
    const QFileInfo plan(plan_path);
    for (int number = 1;; ++number) {
        const QString path = plan.absoluteDir().filePath(
            plan.completeBaseName() + (number == 1 ? QString() : '-' + QString::number(number)) +
            file.ending);
        if (!QFileInfo::exists(path) || read_file_bytes(path, file.content.size()) == file.content) {
            return path;
        }
    }
}

} // namespace

Result<ImportSource> open_import(const QStringList& paths, const QStringList& hosts, const StopFlag& stop) {
    if (std::ranges::any_of(paths, access_log::is_access_log)) {
        return access_log::open_log(paths, hosts, stop).map(checked);
    }
    if (paths.size() > 1) {
        return open_postman_files(paths).map(checked);
    }
    const QString& path = paths.first();
    return read_file_as<ImportSource>(
               path, [&](const QString& text) { return open_text(text, QFileInfo(path).absoluteDir()); })
        .map([&](const ImportSource& source) {
            return checked([source, path](const ImportOptions& options) {
                return source(options).map_error([&](const Error& error) { return located_in(path, error); });
            });
        });
}

Result<ImportSource> open_recording(const QJsonDocument& har) {
    return har::open_har(har).map(checked);
}

Result<ImportedPlan> plan_from(const ImportSource& source, const ImportOptions& options) {
    return source(options).and_then([](ImportedPlan imported) -> Result<ImportedPlan> {
        return imported.refusal.isEmpty() ? Result<ImportedPlan>(std::move(imported))
                                          : bad_input(imported.refusal);
    });
}

Result<ImportedPlan> import_plan(const QString& path, const ImportOptions& options) {
    return open_import({path}, options.hosts, StopFlag()).and_then([&](const ImportSource& source) {
        return plan_from(source, options);
    });
}

qint64 request_count(const ImportedPlan& imported) {
    return std::ranges::count_if(all_requests(imported.plan),
                                 [](const Node* step) { return !step->request().url.isEmpty(); });
}

Result<QStringList> save_imported(ImportedPlan imported, const QString& path) {
    QStringList written;
    Result<> saved = check_writable(path);
    for (std::size_t i = 0; saved && i < imported.files.size(); ++i) {
        written << (imported.plan.data[i].file = place_for(imported.files[i], path));
        QDir().mkpath(QFileInfo(written.last()).path());
        saved = write_file(written.last(), imported.files[i].content, Readers::OwnerOnly);
    }
    const bool is_private = !written.isEmpty() || without_secrets(imported.plan) != imported.plan;
    return saved
        .and_then(
            [&] { return save_plan(imported.plan, path, is_private ? Readers::OwnerOnly : Readers::Usual); })
        .map([&] { return written; });
}

bool is_curl_command(const QString& text) {
    // Comments and a prompt may come first, as in a script or a manual. So may what feeds the command.
    static const QRegularExpression start(
        R"(\A(?:\s*+#.*+)*+\s*+(?:[$>]\s+)?(?:(?:(?:export|set|echo|printf|cat)\s|\w+=)(?s:.*?)[\n|;&]\s*+(?:\$\s+)?)?)"
        R"((?:/[\w/]*/)?curl(?:\.exe)?\s+\S)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption);
    return start.match(text.left(10'000)).hasMatch();
}

Result<ImportedPlan> import_curl(const QString& command, const QDir& folder) {
    return plan_from(checked([&](const ImportOptions&) { return read_curl(command, folder); }), {});
}

} // namespace kneepoint
