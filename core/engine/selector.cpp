#include "core/engine/selector.h"

#include "core/base/json_parser.h"
#include "core/engine/exchange_parts.h"

#include <QDateTime>

namespace kneepoint {
namespace {

Value::List header_values(const Response& response, const QString& wanted) {
    Value::List values;
    for (const auto& [name, value] : response.headers) {
        if (wanted.compare(QLatin1String(name), Qt::CaseInsensitive) == 0) {
            values.emplace_back(QString::fromUtf8(value));
        }
    }
    return values;
}

QString header_lines(const Response& response, const QString& wanted) {
    if (wanted == all_headers) {
        return head_of(response);
    }
    QStringList lines;
    std::ranges::transform(header_values(response, wanted), std::back_inserter(lines), &Value::text);
    return lines.join('\n');
}

QString formatted(const QString& format, const QRegularExpressionMatch& match) {
    static const QRegularExpression group(R"(\$(?|(\d)|\{(\d+)\}|\$))");
    QString text;
    qsizetype copied = 0;
    for (const auto& reference : group.globalMatch(format)) {
        text += format.mid(copied, reference.capturedStart() - copied) +
                (reference.hasCaptured(1) ? match.captured(reference.captured(1).toInt()) : "$");
        copied = reference.capturedEnd();
    }
    return text + format.mid(copied);
}

} // namespace

const Value* Content::json() {
    if (!std::exchange(is_parsed_, true)) {
        json_ = parse_json_value(bytes_);
    }
    return json_ ? &*json_ : nullptr;
}

Selector::Selector(const Extractor& extractor) : extractor_(extractor) {
    using Kind = Extractor::Kind;
    if (extractor.kind == Kind::Json) {
        path_ = JsonPath::parse(extractor.expression).value_or(JsonPath());
    } else if (extractor.kind == Kind::Regex) {
        pattern_ = Pattern(extractor.expression);
    } else if (extractor.kind == Kind::Css) {
        query_ = MarkupQuery::from_css(extractor.expression, extractor.attribute).value_or(MarkupQuery());
    } else if (extractor.kind == Kind::XPath) {
        query_ = MarkupQuery::from_xpath(extractor.expression).value_or(MarkupQuery());
    }
}

Response::Keep Selector::needs() const {
    const bool reads_body = extractor_.kind != Extractor::Kind::Header &&
                            extractor_.kind != Extractor::Kind::Cookie && extractor_.header.isEmpty() &&
                            extractor_.source.isEmpty();
    return reads_body ? Response::Keep::All : Response::Keep::Headers;
}

std::optional<Value::List> Selector::matches_in(const QString& text, std::size_t wanted) const {
    Value::List values;
    for (qsizetype from = 0; from <= text.size() && values.size() < wanted;) {
        const QRegularExpressionMatch match = pattern_.match(text, from);
        if (!match.hasMatch()) {
            return match.isValid() ? std::optional(values) : std::nullopt;
        }
        values.emplace_back(extractor_.format.isEmpty() ? pattern_.captured(match)
                                                        : formatted(extractor_.format, match));
        from = match.capturedEnd() + (match.capturedLength() == 0 ? 1 : 0);
        from += from < text.size() && text[from].isLowSurrogate() ? 1 : 0;
    }
    return values;
}

std::optional<Value::List> Selector::find(Content& content, const Response& response,
                                          const CookieJar& cookies, std::size_t wanted) const {
    Value::List values;
    switch (extractor_.kind) {
    case Extractor::Kind::Json: {
        const auto found =
            content.json() != nullptr ? path_.select(*content.json()) : std::vector<const Value*>();
        if (!found) {
            return std::nullopt;
        }
        for (std::size_t i = 0; i < std::min(wanted, found->size()); ++i) {
            values.push_back(*(*found)[i]);
        }
        return values;
    }
    case Extractor::Kind::Regex:
        return matches_in(
            extractor_.header.isEmpty() ? content.text() : header_lines(response, extractor_.header), wanted);
    case Extractor::Kind::Header:
        return header_values(response, extractor_.expression);
    case Extractor::Kind::Cookie:
        for (const Cookie& cookie : cookies.all()) {
            if (cookie.name == extractor_.expression.toUtf8() &&
                cookie.expires > QDateTime::currentMSecsSinceEpoch()) {
                values.emplace_back(QString::fromUtf8(cookie.value));
            }
        }
        return values;
    case Extractor::Kind::Css:
    case Extractor::Kind::XPath:
        break;
    }
    return query_.values_in(content.markup());
}

} // namespace kneepoint
