#include "core/store/draft.h"

#include "core/base/files.h"
#include "core/store/history.h"
#include "core/store/private_files.h"
#include "core/store/run_schema.h"

namespace kneepoint {
namespace {

QString with_links_followed(const QString& path) {
    QFileInfo file(path);
    // The limit ends a loop of links.
    for (int links = 0; links < 40 && file.isSymLink(); ++links) {
        file.setFile(file.symLinkTarget());
    }
    return file.dir().canonicalPath() + '/' + file.fileName();
}

Result<> check_is_run_or_empty(const QString& path) {
    if (QFileInfo(path).size() == 0) {
        return {};
    }
    const auto opened = run_schema::open_run(path);
    if (!opened && opened.error().kind == Error::Kind::BadInput) {
        return bad_input(
            QObject::tr("%1 exists and is not a run that this Kneepoint can open, so it is left alone. "
                        "Choose another name, or delete it first.")
                .arg(path));
    }
    return opened ? Result<>() : failure_of(opened);
}

/// A log is left only where a killed run is still open in another program. It holds the newest results.
Result<QString> copy_with_log(const QString& from, const QString& to) {
    const bool has_log = QFileInfo(from + "-wal").size() > 0;
    return (has_log ? copy_to_private_file(from + "-wal", to + "-wal") : Result<>())
        .and_then([&] { return copy_to_private_file(from, to); })
        .map([&] { return to; })
        .or_else([&](const Error&) { remove_side_files(to); });
}

Result<QString> set_aside(const QString& path, const QString& history) {
    const bool keep = read_run_entry(path).value_or(RunEntry()).keep;
    const QFileInfo file(path);
    return make_private_folder(history)
        .and_then([&] { return copy_with_log(path, new_run_path(history, keep)); })
        .or_else([&](const Error&) {
            return copy_with_log(path, file.dir().filePath(file.completeBaseName() + '-' + new_run_name()));
        })
        .map_error([&](Error error) {
            error.message.prepend(
                QObject::tr("%1 is left alone, since no copy of it can be kept. ").arg(path));
            return error;
        });
}

} // namespace

Result<Draft> Draft::create(const QString& destination) {
    if (const auto writable = check_writable(destination); !writable) {
        return failure_of(writable);
    }
    const QString target = with_links_followed(destination);
    QTemporaryDir scratch(QFileInfo(target).dir().filePath(".kneepoint-XXXXXX"));
    if (!scratch.isValid()) {
        return cannot_write(destination, scratch.errorString());
    }
    return LiveLock::take(scratch.filePath("run")).map([&](LiveLock lock) {
        return Draft(target, std::move(scratch), std::move(lock));
    });
}

Result<QString> Draft::publish(const QString& history) {
    // Of two tests that start together, only one gets this lock.
    const auto claim = LiveLock::take(destination_);
    if (!claim) {
        return failure_of(claim);
    }
    return check_is_run_or_empty(destination_)
        .and_then(
            [&] { return QFileInfo(destination_).size() > 0 ? set_aside(destination_, history) : QString(); })
        .and_then([&](const QString& kept) { return overwrite().map([&] { return kept; }); });
}

Result<> Draft::overwrite() {
    remove_side_files(destination_);
    std::error_code fault;
    std::filesystem::rename(QFile(path()).filesystemFileName(), QFile(destination_).filesystemFileName(),
                            fault);
    return fault ? cannot_write(destination_, QString::fromStdString(fault.message())) : Result<>();
}

void remove_side_files(const QString& path) {
    for (const char* suffix : {"-journal", "-wal", "-shm"}) {
        QFile::remove(path + suffix);
    }
}

Result<> check_replaceable(const QString& path) {
    return check_writable(path).and_then([&] { return check_not_live(path); }).and_then([&] {
        return check_is_run_or_empty(path);
    });
}

} // namespace kneepoint
