#pragma once

#include "core/engine/try_once.h"

namespace kneepoint {

/// Something in a response that can be extracted or checked.
struct ResponseValue {
    QString name;
    /// What the tree shows.
    QString shown;
    /// The exact text that `pick` gives. Nothing for a list or an object.
    std::optional<QString> text;
    Extractor pick;
    /// Picks at random among the values of its kind, and names that kind.
    std::optional<std::pair<Extractor, QString>> pick_any;
    /// Set where it has members or items, which `value_within` gives.
    const Value* holder = nullptr;
    /// The path with its last index as a wildcard, and the name of that list.
    QString any_path;
    QString list_name;
};

/// The JSON document as one value, which points into it.
ResponseValue root_value(const Value& document);
/// The member or the item at `index`.
ResponseValue value_within(const ResponseValue& outer, std::size_t index);
std::size_t count_within(const ResponseValue& outer);
/// What a page's next request most likely needs: its title, its fields and its links.
std::vector<ResponseValue> values_in_page(const QByteArray& body, const QByteArray& content_type);
std::vector<ResponseValue> values_in_headers(const Response& response);
/// The selected part of a text, with a pattern that finds it by what stands around it.
ResponseValue value_in_text(const QString& text, qsizetype from, qsizetype to);

} // namespace kneepoint
