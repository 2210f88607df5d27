#pragma once

#include <QString>

#include <map>
#include <memory>
#include <optional>
#include <string_view>

// These are libxml2's names, declared here so that its headers stay in .cpp files.
struct _xmlDoc;  // NOLINT(bugprone-reserved-identifier)
struct _xmlNode; // NOLINT(bugprone-reserved-identifier)

namespace kneepoint {

struct MarkupTree {
    std::shared_ptr<_xmlDoc> document;
    bool is_html = false;
    /// The first namespace that the document binds to each prefix.
    std::map<QByteArray, QByteArray> namespaces;
};

/// Initialises libxml2, and keeps it from printing errors in this thread.
void prepare_libxml();

inline const unsigned char* to_libxml(const char* text) {
    return reinterpret_cast<const unsigned char*>(text);
}

inline const char* from_libxml(const unsigned char* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// Whether `word` is among `words`, which has a space before and after each.
inline bool is_among(std::string_view word, std::string_view words) {
    for (auto at = words.find(word, 1); at != std::string_view::npos && !word.empty();
         at = words.find(word, at + 1)) {
        if (words[at - 1] == ' ' && words.substr(at + word.size()).starts_with(' ')) {
            return true;
        }
    }
    return false;
}

/// The next element in document order, or null.
_xmlNode* next_element(_xmlNode* element, bool skip_children = false);
/// XPath's string value.
QString node_text(_xmlNode* node);
/// `name` has the prefix that the document gives it, if any.
std::optional<QString> node_attribute(const _xmlNode* element, const QByteArray& name);

} // namespace kneepoint
