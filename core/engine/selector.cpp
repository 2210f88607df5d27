#include "core/engine/selector.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/engine/exchange_parts.h"

#include <QDateTime>
#include <QRegularExpression>

namespace kneepoint {
namespace {

QString formatted(const QString& format, const Pattern::Match& match) {
    static const QRegularExpression group(R"(\$(?|(\d)|\{(\d+)\}|\$))");
    QString text;
    qsizetype copied = 0;
    for (const auto& reference : group.globalMatch(format)) {
        text += format.mid(copied, reference.capturedStart() - copied) +
                (reference.hasCaptured(1) ? text_from(match.group(reference.captured(1).toUInt())) : "$");
        copied = reference.capturedEnd();
    }
    return text + format.mid(copied);
}

} // namespace

std::string_view Content::text() {
    return view_of(text_ ? *text_
                         : text_.emplace(bytes_.isValidUtf8() ? bytes_ : QString::fromUtf8(bytes_).toUtf8()));
}

const Value* Content::json() {
    if (!std::exchange(is_parsed_, true)) {
        json_ = parse_json_value(bytes_);
    }
    return json_ ? &*json_ : nullptr;
}

Selector::Selector(const Extractor& extractor)
    : extractor_(extractor),
      name_((extractor.kind == Extractor::Kind::Regex ? extractor.header : extractor.expression)
                .toStdString()) {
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

bool Selector::find_in_text(std::string_view text, std::size_t wanted, Matches& found) const {
    for (std::size_t from = 0; from <= text.size() && found.size() < wanted;) {
        const Pattern::Match match = pattern_.match(text, from);
        if (match.places.empty()) {
            return !match.gave_up;
        }
        if (extractor_.format.isEmpty()) {
            found.texts.push_back(pattern_.captured(match));
        } else {
            found.values.emplace_back(formatted(extractor_.format, match));
        }
        // The next search starts at a later character.
        for (from = match.places[1] + (match.group(0).empty() ? 1 : 0);
             from < text.size() && (text[from] & 0xc0) == 0x80;) {
            ++from;
        }
    }
    return true;
}

bool Selector::find_in_headers(const Response& response, std::size_t wanted, Matches& found) const {
    auto values = response.headers.values_of(name_);
    if (std::ranges::distance(values) == 1 && QByteArrayView(values.front()).isValidUtf8()) {
        return find_in_text(values.front(), wanted, found);
    }
    QStringList lines;
    for (const std::string_view value : values) {
        lines << QString::fromUtf8(value);
    }
    const std::string text =
        (extractor_.header == all_headers ? head_of(response) : lines.join('\n')).toStdString();
    const bool has_ended = find_in_text(text, wanted, found);
    found.detach();
    return has_ended;
}

bool Selector::find_in_json(Content& content, std::size_t wanted, Matches& found) const {
    if (path_.scan(view_of(content.bytes()), found.texts)) {
        found.texts_are_json = true;
        return true;
    }
    found.texts.clear();
    const auto values =
        content.json() != nullptr ? path_.select(*content.json()) : std::vector<const Value*>();
    for (std::size_t i = 0; values && i < std::min(wanted, values->size()); ++i) {
        found.values.push_back(*(*values)[i]);
    }
    return values.has_value();
}

bool Selector::find(Content& content, const Response& response, const CookieJar& cookies, std::size_t wanted,
                    Matches& found) const {
    found.clear();
    switch (extractor_.kind) {
    case Extractor::Kind::Json:
        return find_in_json(content, wanted, found);
    case Extractor::Kind::Regex:
        return name_.empty() ? find_in_text(content.text(), wanted, found)
                             : find_in_headers(response, wanted, found);
    case Extractor::Kind::Header:
        std::ranges::copy(response.headers.values_of(name_), std::back_inserter(found.texts));
        return true;
    case Extractor::Kind::Cookie:
        for (const Cookie& cookie : cookies.all()) {
            if (cookie.name == name_ && cookie.expires > QDateTime::currentMSecsSinceEpoch()) {
                found.texts.emplace_back(cookie.value);
            }
        }
        return true;
    case Extractor::Kind::Css:
    case Extractor::Kind::XPath:
        break;
    }
    std::optional<Value::List> values = query_.values_in(content.markup());
    found.values = values ? std::move(*values) : Value::List();
    return values.has_value();
}

} // namespace kneepoint
