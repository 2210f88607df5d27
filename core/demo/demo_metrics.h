#pragma once

#include "core/demo/demo_streams.h"
#include "core/demo/service_queue.h"

#include <QByteArray>

namespace kneepoint {

/// The demo server's page of metrics. Its one queue stands for the chosen bottleneck, and the other resources
/// follow from that as they would on a real server.
QByteArray demo_metrics(const DemoSettings& settings, const ServiceQueue::Use& use,
                        const std::optional<DemoStreams::BatchUse>& batch);

} // namespace kneepoint
