#include "core/plan/node.h"

#include "core/plan/masking.h"

namespace kneepoint {

QString written_label_of(const Node& node) {
    return node.name.isEmpty() && node.is_request()
               ? node.request().method + ' ' + node.request().url.trimmed()
               : node.name;
}

QString label_of(const Node& node) {
    constexpr qsizetype longest = 2000;
    return shareable(written_label_of(node).left(longest));
}

QString brief_label_of(const Node& node) {
    if (!node.name.isEmpty() || !node.is_request()) {
        return label_of(node).simplified();
    }
    const Request& request = node.request();
    const QString path = request.url.mid(origin_of(request).size());
    return label_of({Request{.method = request.method, .url = path.isEmpty() ? "/" : path}}).simplified();
}

} // namespace kneepoint
