#pragma once

#include "core/import/har/har_request.h"

#include <deque>
#include <span>

namespace kneepoint::har {

/// The entries, with one more for each message that their WebSockets sent, in the order of time. Its body is
/// the message, and its response the reply. `made` keeps those.
std::vector<const Entry*> with_messages(std::span<const Entry* const> entries, std::deque<Entry>& made,
                                        ImportedPlan& imported);

/// What the browser answered by itself, such as Socket.IO's pings.
NamedTexts heartbeats_of(const Entry& socket);

/// Has a message's step await a reply like the recorded one. Call it once values have been replaced.
void await_reply(Step& step, QStringList& notes);

} // namespace kneepoint::har
