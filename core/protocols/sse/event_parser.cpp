#include "core/protocols/sse/event_parser.h"

#include <utility>

namespace kneepoint {

EventParser::Progress EventParser::feed(std::string_view bytes,
                                        const std::function<bool(const Event&)>& take) {
    while (!bytes.empty()) {
        if (std::exchange(follows_carriage_return_, false) && bytes.front() == '\n') {
            bytes.remove_prefix(1);
            continue;
        }
        const std::size_t end = bytes.find_first_of("\r\n");
        const std::string_view piece = bytes.substr(0, end);
        if (data_.size() + line_.size() + piece.size() > event_limit) {
            return Progress::TooLarge;
        }
        if (end == std::string_view::npos) {
            line_ += piece;
            break;
        }
        follows_carriage_return_ = bytes[end] == '\r';
        bytes.remove_prefix(end + 1);
        const bool wants_more = take_line(line_.empty() ? piece : line_.append(piece), take);
        line_.clear();
        if (!wants_more) {
            return Progress::HasEnough;
        }
    }
    return Progress::NeedsMore;
}

bool EventParser::take_line(std::string_view line, const std::function<bool(const Event&)>& take) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (std::exchange(is_first_line_, false) && line.starts_with(byte_order_mark)) {
        line.remove_prefix(byte_order_mark.size());
    }
    if (line.empty()) {
        const bool wants_more =
            data_.empty() || take({name_.empty() ? "message" : std::string_view(name_),
                                   std::string_view(data_).substr(0, data_.size() - 1), id_});
        name_.clear();
        data_.clear();
        return wants_more;
    }
    const std::string_view field = line.substr(0, line.find(':'));
    std::string_view value = line.substr(std::min(line.size(), field.size() + 1));
    value.remove_prefix(value.starts_with(' ') ? 1 : 0);
    if (field == "data") {
        data_.append(value).push_back('\n');
    } else if (field == "event") {
        name_ = value;
    } else if (field == "id" && value.find('\0') == std::string_view::npos) {
        id_ = value;
    }
    return true;
}

} // namespace kneepoint
