#pragma once

#include <QByteArrayView>

#include <ranges>
#include <string>
#include <vector>

namespace kneepoint {

inline bool is_word(std::string_view text, std::string_view word) {
    return text.size() == word.size() && qstrnicmp(text.data(), word.data(), word.size()) == 0;
}

inline bool is_blank(char each) {
    return each == ' ' || each == '\t' || each == '\r';
}

inline std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Removes the first item of a list from it, and returns that item.
inline std::string_view take_item(std::string_view& list, char separator) {
    const std::string_view item = list.substr(0, list.find(separator));
    list = trimmed(list.substr(std::min(list.size(), item.size() + 1)));
    return trimmed(item);
}

/// Header fields, in one buffer that the next message uses again.
class Fields {
public:
    struct Field {
        std::string_view name;
        std::string_view value;
    };

    void add(std::string_view name, std::string_view value) {
        places_.push_back({text_.size(), name.size(), value.size()});
        text_.append(name).append(value);
    }

    void extend_last(std::string_view more) {
        if (!places_.empty()) {
            text_.append(" ").append(more);
            places_.back().value_size += 1 + more.size();
        }
    }

    void clear() {
        constexpr std::size_t most_kept = 8 << 10;
        text_.clear();
        places_.clear();
        if (text_.capacity() + places_.capacity() * sizeof(Place) > most_kept) {
            text_.shrink_to_fit();
            places_.shrink_to_fit();
        }
    }

    bool empty() const { return places_.empty(); }

    auto all() const {
        return places_ | std::views::transform([this](const Place& place) {
                   const char* start = text_.data() + place.start;
                   return Field{{start, place.name_size}, {start + place.name_size, place.value_size}};
               });
    }

    /// The values of those with this name, in any letter case.
    auto values_of(std::string_view name) const {
        return all() | std::views::filter([name](const Field& each) { return is_word(each.name, name); }) |
               std::views::transform([](const Field& each) { return each.value; });
    }

    /// Empty if there is none.
    std::string_view first(std::string_view name) const {
        auto values = values_of(name);
        return values.empty() ? std::string_view() : values.front();
    }

private:
    struct Place {
        std::size_t start;
        std::size_t name_size;
        std::size_t value_size;
    };

    std::string text_;
    std::vector<Place> places_;
};

} // namespace kneepoint
