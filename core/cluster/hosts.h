#pragma once

#include "core/base/result.h"

#include <QStringList>

namespace kneepoint::cluster {

/// This machine's names and addresses, as a list of allowed hosts.
QStringList own_hosts();

/// Looks no name up, since a name may lead elsewhere the next time.
bool is_loopback(const QString& host);

/// A name, an address, a subnet, `*.name` or `*`, as the engine spells it.
Result<QString> parse_allowed_host(const QString& text);

} // namespace kneepoint::cluster
