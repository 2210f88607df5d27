#pragma once

#include <QString>

#include <memory>
#include <span>
#include <string_view>

namespace kneepoint {

/// A regular expression on UTF-8, which tells "no match" from "gave up". It uses PCRE2 itself, because
/// `QRegularExpression` takes a lock and allocates for each match, and needs the text in UTF-16.
class Pattern {
public:
    /// Valid until this thread's next search.
    struct Match {
        std::string_view text;
        /// Where each group begins and ends. Empty if nothing was found.
        std::span<const std::size_t> places;
        /// The search took too many steps or too much memory.
        bool gave_up = false;

        /// Empty for a group that took no part.
        std::string_view group(std::size_t number) const {
            return 2 * number < places.size() && places[2 * number] < places[2 * number + 1]
                       ? text.substr(places[2 * number], places[2 * number + 1] - places[2 * number])
                       : std::string_view();
        }
    };

    Pattern() = default;
    explicit Pattern(const QString& expression);

    /// `text` must be valid UTF-8, and `from` the start of a character.
    Match match(std::string_view text, std::size_t from) const;
    /// The first group, or the whole match for a pattern with no group.
    std::string_view captured(const Match& match) const { return match.group(groups_ > 0 ? 1 : 0); }

private:
    std::shared_ptr<void> code_;
    std::uint32_t groups_ = 0;
};

} // namespace kneepoint
