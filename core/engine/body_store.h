#pragma once

#include "core/base/result.h"

#include <QByteArray>
#include <QHash>

namespace kneepoint {

/// The fixed bytes of one plan's request bodies. It reads each file once, and limits their sum.
class BodyStore {
public:
    Result<QByteArray> file(const QString& path);
    /// Counts bytes that a step keeps for itself.
    Result<> count(qint64 bytes);

private:
    /// By canonical path.
    QHash<QString, QByteArray> files_;
    qint64 total_bytes_ = 0;
};

} // namespace kneepoint
