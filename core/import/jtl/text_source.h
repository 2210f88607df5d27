#pragma once

#include "core/import/jtl/progress.h"

#include <QFile>
#include <QStringDecoder>

namespace kneepoint::jtl {

/// Reads a file of any size in pieces, as UTF-8.
class TextSource {
public:
    TextSource(const QString& path, const Progress& progress) : file_(path), progress_(progress) {}

    /// Reads the first piece.
    Result<> open();
    /// Empty at the end of the file.
    const QByteArray& piece() const { return piece_; }
    Result<> advance();

private:
    QFile file_;
    Progress progress_;
    /// Valid only if a byte order mark names an encoding other than UTF-8.
    QStringDecoder decoder_;
    QByteArray piece_;
};

} // namespace kneepoint::jtl
