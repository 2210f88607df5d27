#include "core/plan/reach.h"

#include "core/plan/plan_texts.h"
#include "core/plan/secrets.h"
#include "core/plan/text_template.h"
#include "core/plan/tree.h"

#include <QDir>
#include <QFileInfo>
#include <QObject>

namespace kneepoint {
namespace {

/// The top of the repository that holds `folder`, or else `folder`.
QDir project_folder(const QDir& folder) {
    // A home folder that is kept in a repository is no project.
    const QString home = QDir::home().canonicalPath();
    for (QString each = folder.path(); each != home && each.size() > 1; each = each.section('/', 0, -2)) {
        if (QFileInfo::exists(each + "/.git") || QFileInfo::exists(each + "/.hg")) {
            return each;
        }
    }
    return folder;
}

/// Neither `..` nor a hidden folder or file lies on the way.
bool is_plainly_within(const QString& path, const QDir& folder) {
    return !folder.isRoot() && !('/' + folder.relativeFilePath(path)).contains("/.");
}

QString real_path(const QString& path) {
    const QFileInfo info(path);
    return info.exists() ? info.canonicalFilePath() : path;
}

} // namespace

Reach reach_of(const Plan& plan) {
    Reach reach{.environment_names = environment_names(plan)};
    QProcessEnvironment unfilled;
    for (const QString& name : reach.environment_names) {
        unfilled.insert(name, "${env:" + name + '}');
    }
    const Scope scope = scope_of(variables_of(plan), unfilled).value_or(Scope{&unfilled});
    const auto host_of = [&](const QString& written) {
        const QString url =
            TextTemplate::compile(written, Syntax::Plain, scope).map(&TextTemplate::start).value_or(written);
        return origin_of({.url = url}).section("://", -1).section('@', -1).trimmed();
    };
    reach.hosts << host_of(plan.proxy);
    for (const Monitor& monitor : plan.monitors) {
        reach.monitored_hosts << host_of(origin_of({.url = monitor.url}));
    }
    for (const Node* step : all_requests(plan)) {
        reach.hosts << host_of(origin_of(step->request()));
        if (const auto& resources = step->request().resources; resources && !resources->only.isEmpty()) {
            reach.hosts << QObject::tr("any URL that matches %1").arg(resources->only);
        }
    }
    for (const auto& [name, addresses] : plan.resolve) {
        reach.hosts << addresses;
    }
    Plan visited = plan;
    visit_paths(visited, [&](const QString& path) { reach.files << real_path(path); });
    for (QStringList* list : {&reach.hosts, &reach.monitored_hosts, &reach.files}) {
        list->removeAll(QString());
        list->removeDuplicates();
    }
    return reach;
}

QStringList files_needing_consent(const Plan& plan, const QString& plan_path) {
    const QDir folder = QFileInfo(plan_path).absoluteDir().canonicalPath();
    const QDir project = project_folder(folder);
    // TLS reads its files, and sends only a certificate, which is public.
    Plan visited = plan;
    visited.tls = {};
    QStringList files;
    visit_paths(visited, [&](const QString& path) {
        if (const QString real = real_path(path); QFileInfo::exists(path) &&
                                                  !is_plainly_within(real, folder) &&
                                                  !is_plainly_within(real, project)) {
            files << real;
        }
    });
    files.removeDuplicates();
    return files;
}

} // namespace kneepoint
