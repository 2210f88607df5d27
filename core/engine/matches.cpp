#include "core/engine/matches.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"

#include <charconv>

namespace kneepoint {

void Matches::clear() {
    constexpr std::size_t most_kept = 10'000;
    texts.clear();
    texts_are_json = false;
    values = Value::List();
    if (texts.capacity() > most_kept) {
        texts.shrink_to_fit();
    }
}

std::optional<std::string_view> Matches::plain_text(std::size_t index) const {
    if (texts.empty()) {
        return std::nullopt;
    }
    if (!texts_are_json) {
        return texts[index];
    }
    const std::string_view json = texts[index];
    return json.starts_with('"') && json.find('\\') == std::string_view::npos
               ? std::optional(json.substr(1, json.size() - 2))
               : std::nullopt;
}

Value Matches::at(std::size_t index) const {
    if (texts.empty()) {
        return values[index];
    }
    if (const auto text = plain_text(index)) {
        return text_from(*text);
    }
    const std::string_view json = texts[index];
    qint64 whole = 0;
    if (const auto [end, error] = std::from_chars(json.data(), json.data() + json.size(), whole);
        error == std::errc() && end == json.data() + json.size()) {
        return whole;
    }
    return json == "true" || json == "false"
               ? Value(json == "true")
               : parse_json_value(QByteArrayView(json).toByteArray()).value_or(Value());
}

Value::List Matches::all() const {
    Value::List list;
    for (std::size_t i = 0; i < size(); ++i) {
        list.push_back(at(i));
    }
    return list;
}

void Matches::detach() {
    if (!texts.empty()) {
        values = all();
        texts.clear();
    }
}

} // namespace kneepoint
