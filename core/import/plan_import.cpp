#include "core/import/plan_import.h"

#include "core/base/files.h"
#include "core/import/curl_reader.h"
#include "core/import/har_reader.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_reader.h"
#include "core/plan/limits.h"
#include "core/plan/plan_file.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// Round-trips the plan through JSON, so that what is shown after an import is what is saved.
Result<ImportedPlan> finished(ImportedPlan imported, const QDir& folder) {
    if (!imported.has_load) {
        imported.plan.profile = Profile({{0, 0}, {30, 10}});
    }
    const QByteArray json = plan_to_json(imported.plan, folder);
    if (json.size() > limits::plan_bytes) {
        return bad_input(QObject::tr("The plan would be larger than %1 MB. Leave out the largest bodies.")
                             .arg(limits::plan_bytes >> 20));
    }
    return plan_from_json(QString::fromUtf8(json), folder).map([&](Plan plan) {
        imported.plan = std::move(plan);
        if (const auto checked = check_plan(imported.plan); !checked) {
            imported.notes << QObject::tr("The plan cannot run yet. %1: %2")
                                  .arg(checked.error().field, checked.error().message);
        }
        imported.unsupported.removeDuplicates();
        imported.notes.removeDuplicates();
        return std::move(imported);
    });
}

Result<ImportedPlan> read_by_content(const QString& text, const QDir& folder, const ImportOptions& options) {
    const auto first = std::ranges::find_if_not(text, [](QChar each) { return each.isSpace(); });
    if (first == text.end()) {
        return bad_input(QObject::tr("The file is empty. Save it again."));
    }
    if (*first == '<') {
        return read_jmx(text.sliced(first - text.begin()), folder, options.properties);
    }
    if (*first == '{') {
        return read_har(text, options);
    }
    if (is_curl_command(text)) {
        return read_curl(text, folder);
    }
    return bad_input(QObject::tr("This is not a JMeter plan (JMX), a HAR file or a curl command. Choose a "
                                 "file of one of those kinds."));
}

} // namespace

Result<ImportedPlan> import_plan(const QString& path, const ImportOptions& options) {
    const QDir folder = QFileInfo(path).absoluteDir();
    return read_text_file(path, import_limits::file_bytes).and_then([&](const QString& text) {
        return read_by_content(text, folder, options)
            .and_then([&](ImportedPlan imported) { return finished(std::move(imported), folder); })
            .map_error([&](const Error& error) { return located_in(path, error); });
    });
}

bool is_curl_command(const QString& text) {
    // Comments and a prompt may come first, as in a script or a manual.
    static const QRegularExpression start(
        R"(\A(?:\s*+#.*+)*+\s*+(?:[$>]\s+)?(?:/[\w/]*/)?curl(?:\.exe)?\s+\S)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption);
    return start.match(text.left(10'000)).hasMatch();
}

Result<ImportedPlan> import_curl(const QString& command, const QDir& folder) {
    return read_curl(command, folder).and_then([&](ImportedPlan imported) {
        return finished(std::move(imported), folder);
    });
}

} // namespace kneepoint
