#include "core/plan/node.h"

namespace kneepoint {

QString label_of(const Node& node) {
    return node.name.isEmpty() && node.is_request()
               ? node.request().method + ' ' + node.request().url.trimmed()
               : node.name;
}

QString brief_label_of(const Node& node) {
    if (!node.name.isEmpty() || !node.is_request()) {
        return node.name.simplified();
    }
    const Request& request = node.request();
    const QString path = request.url.mid(origin_of(request).size());
    return (request.method + ' ' + (path.isEmpty() ? "/" : path)).simplified();
}

} // namespace kneepoint
