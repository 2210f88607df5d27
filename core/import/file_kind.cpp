#include "core/import/file_kind.h"

#include "core/import/plan_import.h"
#include "core/store/run_file.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QTextStream>

namespace kneepoint {

FileKind kind_of_file(const QString& path) {
    const QString suffix = QFileInfo(path).suffix().toLower();
    if (suffix == "kneepoint" || looks_like_run_file(path)) {
        return FileKind::Run;
    }
    QFile file(path);
    const QString start = QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly)
                              ? QTextStream(&file).read(2000).trimmed()
                              : QString();
    if (suffix == "jmx" || suffix == "har" ||
        start.contains(QRegularExpression(R"(^<[^{]*<jmeterTestPlan|^<jmeterTestPlan|^\{\s*"log"\s*:)")) ||
        is_curl_command(start)) {
        return FileKind::OtherPlan;
    }
    return suffix == "json" || start.startsWith('{') ? FileKind::Plan : FileKind::JmeterResults;
}

} // namespace kneepoint
