#pragma once

#include "core/experiments/linearity.h"
#include "core/experiments/search.h"
#include "core/experiments/spike_recovery.h"

#include <QJsonObject>

namespace kneepoint {

QJsonObject linearity_json(const Linearity& result);
QString linearity_text(const Linearity& result);

QJsonObject search_json(const Search& result);
QString search_text(const Search& result);

QJsonObject recovery_json(const SpikeRecovery& result);
QString recovery_text(const SpikeRecovery& result);

/// One test case for the search, one for each threshold on the capacity, and one for all the others.
QByteArray junit_xml(const RunInfo& info, const Search& search);

} // namespace kneepoint
