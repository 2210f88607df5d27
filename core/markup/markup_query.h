#pragma once

#include "core/base/result.h"
#include "core/base/value.h"
#include "core/markup/markup.h"

#include <QByteArrayList>

#include <optional>

namespace kneepoint {

/// A CSS selector or an XPath 1.0; by default it finds nothing. Several threads may use one at once.
class MarkupQuery {
public:
    static Result<MarkupQuery> from_css(const QString& selector, const QString& attribute = {});
    /// The prefixes that a document declares work, and a name with none finds an element in a default
    /// namespace.
    static Result<MarkupQuery> from_xpath(const QString& path);

    /// In document order. For CSS, the attribute of each element that has it, or each element's text with its
    /// white space collapsed and trimmed. For XPath, each node's string value, or the one number, text or
    /// flag that the expression gives. Nothing if the search took too many steps.
    std::optional<Value::List> values_in(const Markup& document) const;

private:
    QByteArray html_path_;
    QByteArray xml_path_;
    QByteArrayList prefixes_;
    /// Set for CSS, where it is empty to take the text.
    std::optional<QByteArray> attribute_;
};

} // namespace kneepoint
