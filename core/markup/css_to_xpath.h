#pragma once

#include "core/base/result.h"

namespace kneepoint {

/// In HTML, names and the values of certain attributes match in either case.
enum class MarkupLanguage { Html, Xml };

/// An XPath for the elements that a CSS selector matches. It may call the functions that `evaluate_xpath`
/// adds.
Result<QString> css_to_xpath(const QString& selector, MarkupLanguage language);

} // namespace kneepoint
