#include "app/cli/saved_output.h"

#include "app/cli/console.h"
#include "core/report/summary_text.h"
#include "core/store/history.h"
#include "core/store/private_files.h"

namespace kneepoint {

StoreOptions store_options(bool in_history, bool is_named) {
    return {{is_named, history_folder()}, in_history, [](const QString& message) {
                ProgressLine::show({});
                warn(message);
            }};
}

Result<QTemporaryDir> scratch_beside(const QString& out) {
    QTemporaryDir scratch(QFileInfo(out).dir().filePath(".kneepoint-XXXXXX"));
    if (!scratch.isValid()) {
        return cannot_write(out, scratch.errorString());
    }
    return scratch;
}

Stored copy_to_out(const QString& run, const QString& out) {
    const Result<QString> replaced_to = copy_run(run, out, history_folder());
    return replaced_to ? Stored{QFileInfo(out).absoluteFilePath(), *replaced_to}
                       : Stored{.saved_to = run, .failure = replaced_to.error()};
}

Result<> check_saved(const Stored& stored, bool has_out) {
    if (stored.failure && has_out) {
        return tl::unexpected(*stored.failure);
    }
    if (stored.failure) {
        warn(stored.failure->message + ' ' + QObject::tr("--out stores a run elsewhere."));
    }
    return {};
}

void prune_history_after(const Stored& stored) {
    prune_history(history_folder(), {stored.saved_to, stored.replaced_to});
}

QJsonObject with_saved(QJsonObject summary, const Stored& stored) {
    const auto or_null = [](const QString& path) { return path.isEmpty() ? QJsonValue() : QJsonValue(path); };
    summary["saved_to"] = or_null(stored.saved_to);
    summary["replaced_to"] = or_null(stored.replaced_to);
    return summary;
}

QString saved_text(const Stored& stored) {
    // A path is not wrapped, so that it can be copied.
    const auto row = [](const QString& label, const QString& sentence, const QString& path) {
        return path.isEmpty() ? QString() : text_row(label, {}).chopped(1) + sentence.arg(path) + '\n';
    };
    const QString rows =
        row(QObject::tr("Saved to"), "%1", stored.saved_to) +
        row(QObject::tr("Replaced"), QObject::tr("The earlier run is kept as %1"), stored.replaced_to);
    return rows.isEmpty() ? rows : '\n' + rows;
}

} // namespace kneepoint
