#include "tests/support/imports.h"

#include "core/plan/plan_file.h"
#include "tests/support/checks.h"

#include <numeric>

namespace kneepoint::test {

Result<ImportedPlan> Importing::attempt(const QByteArrayList& files, const ImportOptions& options) const {
    QStringList paths;
    for (const QByteArray& content : files) {
        paths << path(QString("input-%1").arg(paths.size()));
        put_file(paths.last(), content);
    }
    return open_import(paths, options.hosts, StopFlag()).and_then([&](const ImportSource& source) {
        return plan_from(source, options);
    });
}

ImportedPlan Importing::imported(const QByteArrayList& files, const ImportOptions& options) const {
    auto result = attempt(files, options).and_then([&](ImportedPlan made) {
        return save_imported(made, path("plan.json"))
            .and_then([&](const QStringList&) { return load_plan(path("plan.json")); })
            .map([&](const Plan& saved) {
                made.plan = saved;
                return made;
            });
    });
    if (!result) {
        qFatal("%s", qPrintable(result.error().message));
    }
    return *result;
}

QByteArray with_quotes(QByteArray text) {
    return text.replace('`', '"');
}

QString told(const ImportedPlan& imported) {
    return (imported.unresolved + imported.unsupported + imported.notes).join('\n');
}

QString fault_in_trying(const Plan& plan) {
    std::vector<std::size_t> scenarios(plan.scenarios.size());
    std::iota(scenarios.begin(), scenarios.end(), 0);
    const auto responses = try_once(plan, scenarios, {}, StopFlag());
    const TriedRequest* failure = responses ? first_failure(*responses) : nullptr;
    return failure != nullptr ? failure->label + ": " + failure->fault : fault_of(responses);
}

} // namespace kneepoint::test
