#include "core/store/private_files.h"

#include <QBuffer>
#include <QDir>
#include <QSaveFile>
#include <QStandardPaths>

namespace kneepoint {
namespace {

constexpr QFile::Permissions owner_only = QFile::ReadOwner | QFile::WriteOwner;

Result<> save_privately(QIODevice& source, const QString& path) {
    constexpr qint64 piece_bytes = 1 << 20;
    if (!source.open(QIODevice::ReadOnly)) {
        return cannot_write(path, source.errorString());
    }
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly)) {
        return cannot_write(path, file.errorString());
    }
    if (!file.setPermissions(owner_only)) {
        // A file system with no modes, such as FAT, must still take the file.
        file.unsetError();
    }
    while (!source.atEnd()) {
        const QByteArray piece = source.read(piece_bytes);
        if (piece.isEmpty() || file.write(piece) != piece.size()) {
            return cannot_write(path, piece.isEmpty() ? source.errorString() : file.errorString());
        }
    }
    return file.flush() && file.commit() ? Result<>() : cannot_write(path, file.errorString());
}

} // namespace

QString data_folder(const QString& name) {
    // Qt takes the root folder for a missing home.
    if (qEnvironmentVariableIsEmpty("HOME") && !qEnvironmentVariable("XDG_DATA_HOME").startsWith('/')) {
        return {};
    }
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/kneepoint/" + name;
}

Result<> make_private_folder(const QString& folder) {
    if (folder.isEmpty()) {
        return cannot_run(QObject::tr("There is no home folder. Set HOME or XDG_DATA_HOME."));
    }
    std::error_code fault;
    std::filesystem::create_directories(QDir(folder).filesystemAbsolutePath(), fault);
    if (fault) {
        return cannot_write(folder, QString::fromStdString(fault.message()));
    }
    std::filesystem::permissions(QDir(folder).filesystemAbsolutePath(),
                                 std::filesystem::perms::group_all | std::filesystem::perms::others_all,
                                 std::filesystem::perm_options::remove, fault);
    return {};
}

Result<> write_private_file(const QString& path, const QByteArray& content) {
    QBuffer source;
    source.setData(content);
    return save_privately(source, path);
}

Result<> copy_to_private_file(const QString& from, const QString& to) {
    QFile source(from);
    return save_privately(source, to);
}

tl::unexpected<Error> cannot_write(const QString& path, const QString& reason) {
    return cannot_run(QObject::tr("Cannot write %1: %2.").arg(path, reason));
}

} // namespace kneepoint
