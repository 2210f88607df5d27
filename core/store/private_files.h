#pragma once

#include "core/base/result.h"

namespace kneepoint {

// Runs and unsaved plans hold responses, hosts and sometimes passwords, so only their owner may read them.

/// A folder among the user's data, which need not exist. Empty where the user has no home folder.
QString data_folder(const QString& name);

/// Creates the folder if it is missing, and closes it to others even if it is not.
Result<> make_private_folder(const QString& folder);

/// Replaces the file atomically.
Result<> write_private_file(const QString& path, const QByteArray& content);
/// Replaces `to` atomically.
Result<> copy_to_private_file(const QString& from, const QString& to);

tl::unexpected<Error> cannot_write(const QString& path, const QString& reason);

} // namespace kneepoint
