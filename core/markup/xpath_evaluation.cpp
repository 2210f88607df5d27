#include "core/markup/xpath_evaluation.h"

#include <array>
#include <cmath>
#include <unordered_map>

#include <libxml/xpath.h>
#include <libxml/xpathInternals.h>

namespace kneepoint {
namespace {

/// A step is an operation or a visit to a node. This many take some tenths of a second.
constexpr unsigned long max_xpath_steps = 10'000'000;
/// Nested elements repeat their text, so a result can be far larger than its document.
constexpr qsizetype max_xpath_characters = 50'000'000;

using XPathContext = std::unique_ptr<xmlXPathContext, decltype(&xmlXPathFreeContext)>;
/// The position of each element that has been counted, for each pair of arguments of `sibling-position`.
using SiblingPositions = std::array<std::unordered_map<const xmlNode*, int>, 4>;

void sibling_position(xmlXPathParserContext* parser, int /*arguments*/) {
    const bool is_of_type = xmlXPathPopNumber(parser) != 0;
    const bool is_from_end = xmlXPathPopNumber(parser) != 0;
    auto& positions =
        (*static_cast<SiblingPositions*>(parser->context->userData))[2 * int{is_from_end} + int{is_of_type}];
    const xmlNode* element = parser->context->node;
    if (!positions.contains(element)) {
        std::unordered_map<std::string_view, int> counts;
        for (const xmlNode* each = is_from_end ? element->parent->last : element->parent->children;
             each != nullptr; each = is_from_end ? each->prev : each->next) {
            if (each->type == XML_ELEMENT_NODE) {
                positions[each] = ++counts[is_of_type ? from_libxml(each->name) : ""];
            }
        }
    }
    valuePush(parser, xmlXPathNewFloat(positions[element]));
}

void folded_text(xmlXPathParserContext* parser, int /*arguments*/) {
    const QByteArray text = node_text(parser->context->node).simplified().toCaseFolded().toUtf8();
    parser->context->opCount =
        std::min<unsigned long>(max_xpath_steps, parser->context->opCount + text.size() / 8);
    valuePush(parser, xmlXPathNewString(to_libxml(text.constData())));
}

Value xpath_number(double number) {
    constexpr double max_exact = 0x1p53;
    if (!std::isfinite(number)) {
        // JSON has no such numbers, so they are given as XPath spells them.
        const QString infinity = number > 0 ? "Infinity" : "-Infinity";
        return std::isnan(number) ? "NaN" : infinity;
    }
    return number == std::trunc(number) && std::abs(number) <= max_exact ? Value(static_cast<qint64>(number))
                                                                         : Value(number);
}

std::optional<Value::List> xpath_texts(const xmlNodeSet* nodes, const NodeReader& read) {
    Value::List values;
    qsizetype characters = 0;
    for (int i = 0; nodes != nullptr && i < nodes->nodeNr; ++i) {
        if (auto text = read(nodes->nodeTab[i])) {
            characters += text->size();
            values.emplace_back(std::move(*text));
        }
        if (characters > max_xpath_characters) {
            return std::nullopt;
        }
    }
    return values;
}

} // namespace

std::optional<int> xpath_syntax_fault(const QByteArray& path) {
    prepare_libxml();
    const XPathContext context(xmlXPathNewContext(nullptr), xmlXPathFreeContext);
    int offset = 0;
    context->userData = &offset;
    context->error = [](void* place, auto error) { *static_cast<int*>(place) = error->int1; };
    xmlXPathCompExpr* compiled = xmlXPathCtxtCompile(context.get(), to_libxml(path.constData()));
    const bool is_valid = compiled != nullptr;
    xmlXPathFreeCompExpr(compiled);
    return is_valid ? std::nullopt : std::optional(offset);
}

std::optional<Value::List> evaluate_xpath(const QByteArray& path, const QByteArrayList& prefixes,
                                          const MarkupTree& tree, const NodeReader& read) {
    prepare_libxml();
    const XPathContext context(xmlXPathNewContext(tree.document.get()), xmlXPathFreeContext);
    SiblingPositions positions;
    context->userData = &positions;
    context->node = reinterpret_cast<xmlNode*>(tree.document.get());
    context->contextSize = 1;
    context->proximityPosition = 1;
    context->opLimit = max_xpath_steps;
    xmlXPathContextSetCache(context.get(), 1, -1, 0);
    xmlXPathRegisterFunc(context.get(), to_libxml("sibling-position"), sibling_position);
    xmlXPathRegisterFunc(context.get(), to_libxml("folded-text"), folded_text);
    for (const QByteArray& prefix : prefixes) {
        // A prefix that this document lacks finds nothing, as any other absent name does.
        const auto declared = tree.namespaces.find(prefix);
        xmlXPathRegisterNs(
            context.get(), to_libxml(prefix.constData()),
            to_libxml(declared != tree.namespaces.end() ? declared->second.constData() : "urn:undeclared"));
    }
    // The path is compiled each time, because libxml2 writes to a compiled one as it evaluates it.
    const std::unique_ptr<xmlXPathObject, decltype(&xmlXPathFreeObject)> result(
        xmlXPathEval(to_libxml(path.constData()), context.get()), xmlXPathFreeObject);
    if (!result || context->opCount >= max_xpath_steps) {
        return std::nullopt;
    }
    switch (result->type) {
    case XPATH_BOOLEAN:
        return Value::List{Value(result->boolval != 0)};
    case XPATH_NUMBER:
        return Value::List{xpath_number(result->floatval)};
    case XPATH_STRING:
        return Value::List{Value(from_libxml(result->stringval))};
    default:
        return xpath_texts(result->nodesetval, read);
    }
}

} // namespace kneepoint
