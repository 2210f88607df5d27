#include "core/import/file_kind.h"

#include "core/base/files.h"
#include "core/base/json_parser.h"
#include "core/import/access_log/log_plan.h"
#include "core/import/import_limits.h"
#include "core/import/plan_import.h"
#include "core/store/run_file.h"

#include <QFileInfo>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTextStream>

namespace kneepoint {

namespace {

/// The members that tell may come anywhere in such a file.
bool describes_an_api(const QString& path) {
    const QJsonObject root = read_text_file(path, import_limits::file_bytes)
                                 .and_then(parse_json)
                                 .value_or(QJsonDocument())
                                 .object();
    return std::ranges::any_of(std::array{"openapi", "swagger", "item", "collection", "values"},
                               [&](const char* key) { return root.contains(key); });
}

} // namespace

FileKind kind_of_file(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "kneepoint" || looks_like_run_file(path)) {
        return FileKind::Run;
    }
    QFile file(path);
    const QString start = QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly)
                              ? QTextStream(&file).read(2000).trimmed()
                              : QString();
    if (QStringList{"jmx", "har", "yaml", "yml"}.contains(suffix) ||
        start.contains(QRegularExpression(
            R"re(^<[^{]*<jmeterTestPlan|^<jmeterTestPlan|^\{\s*"log"\s*:|(^|\n)["']?(openapi|swagger)["']?\s*:)re")) ||
        is_curl_command(start) || access_log::is_access_log(path) ||
        (start.startsWith('{') && describes_an_api(path))) {
        return FileKind::OtherPlan;
    }
    return suffix == "json" || start.startsWith('{') ? FileKind::Plan : FileKind::JmeterResults;
}

} // namespace kneepoint
