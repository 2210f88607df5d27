#include "core/store/live_lock.h"

#include "core/store/private_files.h"

#include <QFileInfo>

#include <fcntl.h>
#include <sys/stat.h>

namespace kneepoint {
namespace {

// SQLite locks the 512 bytes from 1 GiB on, of which the last 510 are its shared lock.
constexpr off_t sqlite_shared_bytes = 0x40000002;
constexpr off_t sqlite_shared_length = 510;
constexpr off_t live_byte = sqlite_shared_bytes + sqlite_shared_length;

struct flock byte_lock(short type, off_t start, off_t length) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = start;
    lock.l_len = length;
    return lock;
}

tl::unexpected<Error> still_live(const QString& path) {
    return cannot_run(
        QObject::tr("%1 is being written by a test that is still running, so it is left alone. Wait for "
                    "that test to end.")
            .arg(path));
}

} // namespace

Result<LiveLock> LiveLock::take(const QString& path) {
    auto file = std::make_unique<QFile>(path);
    if (!file->open(QIODevice::ReadWrite, QFile::ReadOwner | QFile::WriteOwner)) {
        return cannot_write(path, file->errorString());
    }
    auto wanted = byte_lock(F_WRLCK, live_byte, 1);
    const bool is_taken =
        fcntl(file->handle(), F_OFD_SETLK, &wanted) != 0 && (errno == EAGAIN || errno == EACCES);
    LiveLock lock(std::move(file));
    // Another test may have put its own file there since this one was opened.
    if (is_taken || !lock.is_at(path)) {
        return still_live(path);
    }
    return lock;
}

bool LiveLock::is_at(const QString& path) const {
    struct stat own {};
    struct stat there {};
    return fstat(file_->handle(), &own) == 0 && stat(QFile::encodeName(path).constData(), &there) == 0 &&
           own.st_dev == there.st_dev && own.st_ino == there.st_ino;
}

void LiveLock::guard_log(bool guarded) const {
    auto wanted = byte_lock(guarded ? F_RDLCK : F_UNLCK, sqlite_shared_bytes, sqlite_shared_length);
    fcntl(file_->handle(), F_OFD_SETLK, &wanted);
}

bool is_live(const QString& path) {
    QFile file(path);
    auto held = byte_lock(F_RDLCK, live_byte, 1);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           fcntl(file.handle(), F_OFD_GETLK, &held) == 0 && held.l_type != F_UNLCK;
}

Result<> check_not_live(const QString& path) {
    return is_live(path) ? still_live(path) : Result<>();
}

} // namespace kneepoint
