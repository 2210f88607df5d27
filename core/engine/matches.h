#pragma once

#include "core/base/value.h"

#include <optional>
#include <string_view>

namespace kneepoint {

/// What a selector found. As far as it can, it points into the response, and makes no `Value`.
struct Matches {
    /// Either these, or `values`.
    std::vector<std::string_view> texts;
    bool texts_are_json = false;
    Value::List values;

    void clear();
    std::size_t size() const { return texts.size() + values.size(); }
    Value at(std::size_t index) const;
    Value::List all() const;
    /// Its bytes, if it is a text that has no escapes.
    std::optional<std::string_view> plain_text(std::size_t index) const;
    /// Makes values of the texts, so that what they point into may go.
    void detach();
};

} // namespace kneepoint
