#pragma once

#include "core/base/result.h"

#include <QByteArray>

namespace kneepoint {

/// Fails with a plain message unless `path` is a file that can be read.
Result<> check_readable(const QString& path);

/// Reads only a regular file, whose size is known beforehand. Errors name the file.
Result<QByteArray> read_file_bytes(const QString& path, qint64 largest_bytes);

/// UTF-8, or what a byte order mark says. Errors name the file.
Result<QString> read_text_file(const QString& path, qint64 largest_bytes);

/// The same in UTF-8, from `encoding` unless that is empty. It takes no more memory than its result.
Result<QByteArray> read_as_utf8(const QString& path, const QString& encoding, qint64 largest_bytes);

/// Fails as `write_file` would, and changes nothing. It lets a run be refused before any load is sent.
Result<> check_writable(const QString& path);

enum class Readers { Usual, OwnerOnly };

/// Replaces the file atomically.
Result<> write_file(const QString& path, const QByteArray& content, Readers readers = Readers::Usual);

/// Whether two paths lead to one file, which need not exist yet.
bool same_file(const QString& first, const QString& second);

} // namespace kneepoint
