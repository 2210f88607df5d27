#include "core/engine/body_store.h"

#include "core/base/files.h"
#include "core/plan/limits.h"

#include <QFileInfo>
#include <QObject>

namespace kneepoint {

Result<QByteArray> BodyStore::file(const QString& path) {
    const QFileInfo info(path);
    const QString key = info.canonicalFilePath();
    if (files_.contains(key)) {
        return files_[key];
    }
    return count(std::min<qint64>(info.size(), limits::body_file_bytes))
        .and_then([&] { return read_file_bytes(path, limits::body_file_bytes); })
        .map([&](const QByteArray& bytes) { return files_[key] = bytes; });
}

Result<> BodyStore::count(qint64 bytes) {
    total_bytes_ += bytes;
    if (total_bytes_ > limits::all_body_bytes) {
        return bad_input(
            QObject::tr("The plan's bodies and files come to more than %1 MB. Send fewer or smaller ones.")
                .arg(limits::all_body_bytes >> 20));
    }
    return {};
}

} // namespace kneepoint
