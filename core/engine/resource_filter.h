#pragma once

#include "core/plan/request.h"

#include <QRegularExpression>

namespace kneepoint {

/// Which of a page's embedded resources are fetched, and how.
struct ResourceFilter {
    explicit ResourceFilter(const EmbeddedResources& given)
        : only(given.only), except(given.except), at_once(given.at_once), is_cached(given.is_cached) {}

    /// Other people's servers get no load unless the plan asks for it.
    bool takes(const QUrl& url, bool is_on_own_server) const {
        const QString text = url.toString(QUrl::FullyEncoded);
        return (only.pattern().isEmpty() ? is_on_own_server : text.contains(only)) &&
               (except.pattern().isEmpty() || !text.contains(except));
    }

    QRegularExpression only;
    QRegularExpression except;
    int at_once;
    bool is_cached;
};

} // namespace kneepoint
