#include "core/engine/exchange_parts.h"

namespace kneepoint {

QString head_of(const Response& response) {
    QByteArray lines = response.status_line.trimmed() + '\n';
    for (const auto& [name, value] : response.headers.all()) {
        lines.append(QByteArrayView(name)).append(": ").append(QByteArrayView(value)).append('\n');
    }
    return QString::fromUtf8(lines);
}

QByteArrayList texts_of(ExchangePart part, const MessageParts& sent, const Response& response,
                        const std::vector<Hop>& hops) {
    constexpr qint64 longest_body = 16 << 20;
    if (part == ExchangePart::Url) {
        return {sent.url.whole().toEncoded()};
    }
    if (part == ExchangePart::RequestBody) {
        return {sent.body.start(longest_body)};
    }
    if (part == ExchangePart::RequestHeaders) {
        const QByteArray message = QByteArray::fromStdString(make_message(sent).bytes);
        return {
            message.left(message.indexOf("\r\n\r\n") + 2).mid(message.indexOf('\n') + 1).replace("\r", "")};
    }
    QByteArrayList texts;
    const auto add = [&](const Hop& hop) {
        texts << (part == ExchangePart::RedirectUrls ? hop.url.toEncoded() : hop.head.toUtf8());
    };
    std::ranges::for_each(hops, add);
    if (!hops.empty()) {
        add({sent.url.whole(), head_of(response)});
    }
    return texts;
}

} // namespace kneepoint
