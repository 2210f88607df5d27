#include "core/markup/markup.h"

#include "core/markup/html_parser.h"
#include "core/markup/markup_tree.h"

#include <climits>

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

namespace kneepoint {
namespace {

/// Keeps an entity's text only if it is in the document, names no other entity, and is no longer than the
/// limit that `_private` points to. Every other entity is empty, so nothing is fetched and nothing
/// multiplies.
void declare_harmless_entity(void* parser, const xmlChar* name, int type, const xmlChar* /*public_id*/,
                             const xmlChar* /*system_id*/, xmlChar* content) {
    const auto max_size = *static_cast<const std::size_t*>(static_cast<xmlParserCtxt*>(parser)->_private);
    const std::string_view text = from_libxml(content);
    const bool is_kept = type == XML_INTERNAL_GENERAL_ENTITY && text.size() <= max_size &&
                         text.find('&') == std::string_view::npos;
    const bool is_parameter = type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_EXTERNAL_PARAMETER_ENTITY;
    xmlChar empty = 0;
    xmlSAX2EntityDecl(parser, name,
                      is_parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY, nullptr,
                      nullptr, is_kept ? content : &empty);
}

/// Null unless the text is well-formed.
std::shared_ptr<xmlDoc> parse_xml(const QByteArray& utf8) {
    constexpr std::size_t max_expansion_bytes = 1'000'000;
    const std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser(xmlNewParserCtxt(),
                                                                              xmlFreeParserCtxt);
    if (!parser || utf8.size() > INT_MAX) {
        return nullptr;
    }
    std::size_t max_entity_size = max_expansion_bytes / (utf8.count('&') + 1);
    parser->_private = &max_entity_size;
    parser->sax->entityDecl = declare_harmless_entity;
    parser->sax->externalSubset = nullptr;
    return {xmlCtxtReadMemory(parser.get(), utf8.constData(), static_cast<int>(utf8.size()), nullptr, "UTF-8",
                              XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC |
                                  XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
            xmlFreeDoc};
}

std::map<QByteArray, QByteArray> declared_namespaces(xmlDoc* document) {
    std::map<QByteArray, QByteArray> namespaces;
    for (xmlNode* each = xmlDocGetRootElement(document); each != nullptr; each = next_element(each)) {
        for (const xmlNs* declared = each->nsDef; declared != nullptr; declared = declared->next) {
            namespaces.try_emplace(from_libxml(declared->prefix), from_libxml(declared->href));
        }
    }
    return namespaces;
}

} // namespace

Markup Markup::parse(const QByteArray& utf8, const QByteArray& content_type) {
    prepare_libxml();
    const QByteArray text = utf8.startsWith("\xef\xbb\xbf") ? utf8.mid(3) : utf8;
    const QByteArray type = content_type.split(';').front().trimmed().toLower();
    // Browsers read XHTML that is served as text/html as HTML, whatever its declaration.
    const bool is_declared_xml = QByteArrayView(text).trimmed().startsWith("<?xml") &&
                                 !(type == "text/html" && text.contains("<html"));
    auto tree = std::make_shared<MarkupTree>();
    if (type.endsWith("/xml") || type.endsWith("+xml") || is_declared_xml) {
        tree->document = parse_xml(text.trimmed());
    }
    if (tree->document) {
        tree->namespaces = declared_namespaces(tree->document.get());
    } else {
        tree->document = parse_html(text);
        tree->is_html = true;
    }
    xmlXPathOrderDocElems(tree->document.get());
    return Markup(std::move(tree));
}

} // namespace kneepoint
