#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <vector>

namespace kneepoint {

struct CurlOption {
    /// The long one, with no dashes. A URL is the option `url`.
    QString name;
    QString value;
    /// As it was written, such as `-H`.
    QString written;
};

/// The options among a command's arguments, but for those that only change what curl prints or saves.
Result<std::vector<CurlOption>> read_curl_options(const QStringList& arguments);

} // namespace kneepoint
