#pragma once

#include "core/base/result.h"
#include "core/base/stop_flag.h"

#include <QJsonDocument>

#include <functional>

namespace kneepoint {

/// Opens `url` in a browser, and returns a HAR file of the visit once the user closes the browser or `stop`
/// is set. `seen` gets a line for each page and each call of a script, as it is sent.
Result<QJsonDocument> record_visit(const QString& url, const StopFlag& stop,
                                   const std::function<void(const QString&)>& seen);

} // namespace kneepoint
