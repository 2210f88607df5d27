#pragma once

#include "core/plan/request.h"

// Checks that tell one message of a WebSocket from others. They know JSON, Socket.IO, Phoenix and SignalR.
namespace kneepoint::har {

/// Those that all messages of the same kind pass. Empty if its kind cannot be told.
Expect kind_of_message(const QString& text);
/// As far as checks can say that.
Expect none_of_kinds(const std::vector<Expect>& kinds);

/// Nothing unless `reply` names the id of `sent`. Then the checks for that id as it stands in `planned`,
/// which is `sent` with its placeholders.
std::optional<Expect> same_id_as(const QString& sent, const QString& reply, const QString& planned);

Expect both(Expect one, const Expect& other);

} // namespace kneepoint::har
