#pragma once

#include "core/base/result.h"

#include <QByteArrayList>

namespace kneepoint {

struct NamespacedXPath {
    /// The path for a document with namespaces: each element's name also matches as the document writes it.
    QString path;
    QByteArrayList prefixes;
};

/// Also refuses variables, unknown functions and wrong numbers of arguments, which libxml2 notices only when
/// it evaluates them.
Result<NamespacedXPath> resolve_xpath_names(const QString& path);

} // namespace kneepoint
