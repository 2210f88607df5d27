#include "core/run/target.h"

#include "core/import/file_kind.h"
#include "core/plan/masking.h"
#include "core/plan/plan_file.h"
#include "core/store/run_file.h"

#include <QRegularExpression>

namespace kneepoint {

bool names_a_file(const QString& target) {
    static const QRegularExpression path(
        R"(^[./~]|^[^.:]*(/[^:]*)?\.(json|kneepoint)$|^[^/:]*\.(json|kneepoint)$)",
        QRegularExpression::CaseInsensitiveOption);
    const QFileInfo info(target);
    return (info.exists() && !info.isDir()) || path.match(target).hasMatch();
}

QString name_of_target(const QString& target) {
    return names_a_file(target) ? QFileInfo(target).completeBaseName() : shareable(target.trimmed());
}

Result<Plan> load_plan_or_run(const QString& path, QStringList* warnings) {
    if (kind_of_file(path) == FileKind::OtherPlan) {
        return bad_input(QObject::tr("%1 is another tool's file. Make a plan of it first, and read that: "
                                     "kneepoint import %1 --to plan.json")
                             .arg(path));
    }
    return looks_like_run_file(path) ? load_run(path).map([](const Run& run) { return run.plan; })
                                     : load_plan(path, warnings);
}

} // namespace kneepoint
