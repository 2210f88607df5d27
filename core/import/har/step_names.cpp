#include "core/import/har/step_names.h"

#include "core/import/har/har_request.h"

#include <QRegularExpression>

namespace kneepoint::har {
namespace {

QString method_and_path_of(const Request& request) {
    static const QRegularExpression placeholder(R"(\$\{(?:raw:|js:\D*?\()?(\w+)\)?\})");
    if (request.protocol == Protocol::Message) {
        return written_label_of({request});
    }
    const QString path =
        request.url.mid(origin_of(request).size()).section('?', 0, 0).replace(placeholder, R"({\1})");
    return verb_of(request) + ' ' +
           (path.isEmpty() ? "/" : QUrl::fromPercentEncoding(path.toUtf8()).simplified().left(80));
}

/// With a space before it, or empty.
QString graphql_operation_of(const Request& request) {
    static const QRegularExpression name(
        R"re("operationName":\s*"(\w{1,60})"|"query":\s*"[^{"]*\{(?:\s|\\n)*(\w{1,60}))re");
    const auto match = name.match(body_text_of(request).left(10'000));
    return match.hasMatch() ? ' ' + match.captured(match.lastCapturedIndex()) : QString();
}

} // namespace

QString step_name_of(const Request& request) {
    return method_and_path_of(request) + graphql_operation_of(request);
}

} // namespace kneepoint::har
