#include "core/markup/markup_tree.h"

#include <mutex>

#include <libxml/parser.h>
#include <libxml/xpath.h>

namespace kneepoint {
namespace {

void ignore_libxml_message(void* /*context*/, const char* /*format*/, ...) {}

} // namespace

void prepare_libxml() {
    static std::once_flag once;
    std::call_once(once, xmlInitParser);
    // The type of the second parameter differs between versions of libxml2.
    xmlSetStructuredErrorFunc(nullptr, [](void*, auto) {});
    xmlSetGenericErrorFunc(nullptr, ignore_libxml_message);
}

xmlNode* next_element(xmlNode* element, bool skip_children) {
    xmlNode* next = skip_children ? nullptr : xmlFirstElementChild(element);
    for (; next == nullptr && element != nullptr; element = element->parent) {
        next = xmlNextElementSibling(element);
    }
    return next;
}

QString node_text(xmlNode* node) {
    xmlChar* content = xmlXPathCastNodeToString(node);
    const QString text = QString::fromUtf8(from_libxml(content));
    xmlFree(content);
    return text;
}

std::optional<QString> node_attribute(const xmlNode* element, const QByteArray& name) {
    for (xmlAttr* each = element->properties; each != nullptr; each = each->next) {
        const xmlChar* prefix = each->ns != nullptr ? each->ns->prefix : nullptr;
        if (xmlStrQEqual(prefix, each->name, to_libxml(name.constData())) != 0) {
            return node_text(reinterpret_cast<xmlNode*>(each));
        }
    }
    return std::nullopt;
}

} // namespace kneepoint
