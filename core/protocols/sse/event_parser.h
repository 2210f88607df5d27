#pragma once

#include "core/protocols/http/fields.h"

#include <functional>
#include <string>
#include <string_view>

namespace kneepoint {

/// Whether this header says that the response is a stream of events.
inline bool announces_events(std::string_view name, std::string_view value) {
    constexpr std::string_view type = "text/event-stream";
    return is_word(value.substr(0, type.size()), type) && is_word(name, "Content-Type");
}

/// Reads server-sent events, as the HTML standard defines them, from bytes that arrive in any pieces.
class EventParser {
public:
    static constexpr std::size_t event_limit = 1 << 20;

    /// Its texts are valid only during the call that gets it.
    struct Event {
        std::string_view name;
        std::string_view data;
        /// The last one that the stream gave.
        std::string_view id;
    };

    enum class Progress { NeedsMore, HasEnough, TooLarge };

    /// `take` returns whether it wants more events.
    Progress feed(std::string_view bytes, const std::function<bool(const Event&)>& take);
    /// An event has begun, and not ended.
    bool is_within_event() const { return !data_.empty() || (!line_.empty() && !line_.starts_with(':')); }

private:
    bool take_line(std::string_view line, const std::function<bool(const Event&)>& take);

    /// The start of a line whose end is still to come.
    std::string line_;
    std::string name_;
    std::string data_;
    std::string id_;
    bool is_first_line_ = true;
    bool follows_carriage_return_ = false;
};

} // namespace kneepoint
