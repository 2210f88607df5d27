#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <vector>

namespace kneepoint {

struct CurlOption {
    /// The long name, without dashes. A URL counts as the option `url`.
    QString name;
    QString value;
    /// As it was written, such as `-H`.
    QString written;
};

/// The options among a command's arguments, except those that only change what curl prints or saves.
Result<std::vector<CurlOption>> read_curl_options(const QStringList& arguments);

} // namespace kneepoint
