#include "core/markup/markup_query.h"

#include "core/base/text_scanner.h"
#include "core/markup/css_to_xpath.h"
#include "core/markup/xpath_evaluation.h"
#include "core/markup/xpath_names.h"

namespace kneepoint {

Result<MarkupQuery> MarkupQuery::from_css(const QString& selector, const QString& attribute) {
    const auto for_html = css_to_xpath(selector, MarkupLanguage::Html);
    if (!for_html) {
        return failure_of(for_html);
    }
    MarkupQuery query;
    query.html_path_ = for_html->toUtf8();
    query.xml_path_ = css_to_xpath(selector, MarkupLanguage::Xml).value_or(QString()).toUtf8();
    query.attribute_ = attribute.trimmed().toUtf8();
    if (xpath_syntax_fault(query.html_path_)) {
        return bad_input(QObject::tr("Remove the control characters from the CSS selector \"%1\".")
                             .arg(selector.left(60)));
    }
    return query;
}

Result<MarkupQuery> MarkupQuery::from_xpath(const QString& path) {
    const auto resolved = resolve_xpath_names(path);
    if (!resolved) {
        return failure_of(resolved);
    }
    // Without the brackets, libxml2 hands a simple path to a second engine, which accepts faulty ones.
    MarkupQuery query;
    query.html_path_ = '(' + path.toUtf8() + ')';
    query.xml_path_ = '(' + resolved->path.toUtf8() + ')';
    query.prefixes_ = resolved->prefixes;
    TextScanner scanner(path);
    if (const auto offset = xpath_syntax_fault(query.html_path_)) {
        scanner.fail_at(QString::fromUtf8(path.toUtf8().left(std::max(0, *offset - 1))).size(),
                        QObject::tr("correct the syntax, as in //item[@id='1']/name"));
    } else if (!query.values_in(Markup::parse({}, {}))) {
        scanner.fail(QObject::tr("give a path wherever nodes are needed, as in count(//item)"));
    }
    // In HTML a colon is part of a name, and `resolved` matches it as such.
    if (!query.prefixes_.isEmpty()) {
        query.html_path_ = query.xml_path_;
    }
    return scanner.result(query, QObject::tr("an XPath"));
}

std::optional<Value::List> MarkupQuery::values_in(const Markup& document) const {
    const MarkupTree& tree = document.tree();
    const QByteArray& path = tree.is_html ? html_path_ : xml_path_;
    if (path.isEmpty()) {
        return Value::List();
    }
    if (!attribute_) {
        return evaluate_xpath(tree.namespaces.empty() ? html_path_ : xml_path_, prefixes_, tree, node_text);
    }
    if (attribute_->isEmpty()) {
        return evaluate_xpath(path, {}, tree, [](auto* element) { return node_text(element).simplified(); });
    }
    const QByteArray name = tree.is_html ? attribute_->toLower() : *attribute_;
    return evaluate_xpath(path, {}, tree, [&](auto* element) { return node_attribute(element, name); });
}

} // namespace kneepoint
