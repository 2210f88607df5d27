#include "core/import/har/value_sources.h"

#include "core/base/json_parser.h"
#include "core/base/utf8.h"
#include "core/import/har/value_shapes.h"
#include "core/markup/html_tokenizer.h"
#include "core/markup/markup_query.h"

#include <QRegularExpression>

namespace kneepoint::har {
namespace {

using Kind = Source::Kind;
using Coding = Source::Coding;

QString decoded_as(Coding coding, const QString& text) {
    return coding == Coding::Percent      ? QUrl::fromPercentEncoding(text.toUtf8())
           : coding == Coding::JavaScript ? parse_json_value('"' + text.toUtf8() + '"').value_or(text).text()
                                          : text;
}

bool is_plain_word(const QString& text) {
    static const QRegularExpression word("^[A-Za-z_][A-Za-z_-]*$");
    return text.contains(word);
}

/// Escapes less than Qt would, since people read these patterns.
QString literally(QString text) {
    static const QRegularExpression special(R"(([\\^$.|?*+()\[\]{}]))");
    return text.replace(special, R"(\\1)");
}

Extractor pattern_in(const QString& header, const QString& pattern) {
    return {.kind = Extractor::Kind::Regex, .expression = pattern, .header = header};
}

class SourceFinder {
public:
    explicit SourceFinder(const QSet<QString>& wanted) : wanted_(wanted) {}

    QHash<QString, std::vector<Source>> found;

    void search_json(const Value& value, const QString& path, const QString& name, const QString& owner,
                     bool is_in_list) {
        static const QRegularExpression identifier(R"(^[A-Za-z_]\w*$)");
        static const QStringList wrappers{"data",  "items",   "results", "result",  "content",
                                          "node",  "nodes",   "edges",   "rows",    "list",
                                          "value", "records", "payload", "response"};
        for (const Value::Member& member : value.members()) {
            if (member.value.is_object() || member.value.is_list() || wanted_.contains(member.value.text())) {
                search_json(member.value,
                            path + (member.name.contains(identifier) ? '.' + member.name
                                                                     : '[' + to_json(member.name) + ']'),
                            member.name, name.isEmpty() || wrappers.contains(name) ? owner : name,
                            is_in_list);
            }
        }
        for (int index = 0; const Value& item : value.items()) {
            search_json(item, path + '[' + QString::number(index++) + ']', name, owner, true);
        }
        if (value.is_text() || value.number()) {
            add(value.text(), {Kind::Json, {.expression = path}, name, owner, Coding::Plain, is_in_list});
        }
    }

    void search_markup(const QString& text) {
        const std::string html = text.toStdString();
        HtmlTokenizer tokenizer(html);
        QString list_name;
        HtmlToken last;
        for (HtmlToken token; (token = tokenizer.next()).kind != HtmlToken::Kind::End;
             last = std::move(token)) {
            if (token.kind == HtmlToken::Kind::Text && last.kind == HtmlToken::Kind::StartTag) {
                add_element(last, {}, text_from(token.text).simplified(), {});
            } else if (token.kind == HtmlToken::Kind::StartTag &&
                       (token.text == "script" || token.text == "style")) {
                tokenizer.raw_text(token.text);
            } else if (token.kind == HtmlToken::Kind::StartTag) {
                list_name = token.text == "select" ? attribute_of(token, "name") : list_name;
                for (const auto& [name, value] : token.attributes) {
                    add_element(token, text_from(name), text_from(value),
                                token.text == "option" ? list_name : QString());
                }
            }
        }
    }

    /// `header` is empty for the body.
    void search_links(const QString& text, const QString& header) {
        static const QRegularExpression parameter(
            R"re((?:[?&;#]|\\u0026)([\w.\[\]-]{1,60}+)=([^&#"'\s\\<>]++))re");
        static const QRegularExpression segment(R"(/([\w~-]++))");
        const Kind kind = header.isEmpty() ? Kind::Link : Kind::Header;
        for (const auto& match : parameter.globalMatch(text)) {
            if (const QString value = decoded_as(Coding::Percent, match.captured(2));
                wanted_.contains(value)) {
                const QString pattern =
                    R"((?:[?&;#]|\\u0026))" + literally(match.captured(1)) + R"re(=([^&#"'\s\\<>]+))re";
                // Base64 may need no escape this time, and need one the next.
                add(value, {kind,
                            pattern_in(header, pattern),
                            match.captured(1),
                            {},
                            is_digits(value) || is_uuid(value) ? Coding::Plain : Coding::Percent});
            }
        }
        for (const auto& match : segment.globalMatch(text)) {
            if (const QString value = match.captured(1);
                wanted_.contains(value) && (is_digits(value) || is_distinctive(value))) {
                const qsizetype from = std::max<qsizetype>(0, match.capturedStart() - 200);
                add_segment(kind, header,
                            text.mid(from, match.capturedStart() - from).remove('\\').split('/'), value);
            }
        }
    }

    void search_head(const Entry& entry) {
        static const QRegularExpression after_scheme(R"(^[A-Za-z]+ +(\S+)$)");
        static const QRegularExpression of_transport(
            "^(content-length|date|age|expires|last-modified|set-cookie|x-ratelimit.*)$",
            QRegularExpression::CaseInsensitiveOption);
        for (const Header& header : entry.response_headers()) {
            if (!header.name.contains(of_transport) && check_header({header.name})) {
                add(header.value, {Kind::Header,
                                   {.kind = Extractor::Kind::Header, .expression = header.name},
                                   header.name});
                add(after_scheme.match(header.value).captured(1),
                    {Kind::Header, pattern_in(header.name, after_scheme.pattern()), header.name});
                search_links(header.value, header.name);
            }
        }
        for (const auto& [name, value] : entry.cookies_set()) {
            const Extractor extractor{.kind = Extractor::Kind::Cookie, .expression = name};
            add(value, {Kind::Cookie, extractor, name});
            if (value.contains('%')) {
                add(decoded_as(Coding::Percent, value), {Kind::Cookie, extractor, name, {}, Coding::Percent});
            }
        }
    }

private:
    static QString attribute_of(const HtmlToken& tag, std::string_view name) {
        const auto attribute = std::ranges::find(
            tag.attributes, name, [](const auto& each) { return std::string_view(each.first); });
        return attribute == tag.attributes.end() ? QString() : text_from(attribute->second);
    }

    void add(const QString& value, Source source) {
        constexpr std::size_t most_of_a_value = 30;
        if (wanted_.contains(value) && found[value].size() < most_of_a_value) {
            found[value].push_back(std::move(source));
        }
    }

    /// `attribute` is empty for the element's text.
    void add_element(const HtmlToken& tag, const QString& attribute, const QString& value,
                     const QString& list_name) {
        if (!wanted_.contains(value)) {
            return;
        }
        const auto having = [](const char* key, const QString& text) {
            return QString("[%1=%2]").arg(key, to_json(text));
        };
        const QString name = attribute_of(tag, "name");
        const QString id = attribute_of(tag, "id");
        const bool is_content = attribute.isEmpty() || attribute == "value" || attribute == "content";
        Source source{
            Kind::Markup,
            {.kind = Extractor::Kind::Css, .expression = text_from(tag.text), .attribute = attribute}};
        QString& selector = source.extractor.expression;
        if (!list_name.isEmpty() && attribute == "value") {
            selector = "select" + having("name", source.name = list_name) + " option";
            source.kind = Kind::SetField;
        } else if (is_content && !(name + id).isEmpty()) {
            selector += name.isEmpty() ? having("id", source.name = id) : having("name", source.name = name);
            const bool is_set =
                tag.text == "button" || QStringList{"hidden", "radio", "checkbox", "submit"}.contains(
                                            attribute_of(tag, "type").toLower());
            source.kind = is_set                                          ? Kind::SetField
                          : tag.text == "input" || tag.text == "textarea" ? Kind::FilledField
                                                                          : source.kind;
        } else if (!attribute.isEmpty()) {
            selector += '[' + attribute + ']';
            source.name = attribute.startsWith("data-") ? attribute.mid(5) : QString();
        } else if (const QString classes = attribute_of(tag, "class"); !classes.isEmpty()) {
            selector += having("class", classes);
        }
        add(value, std::move(source));
    }

    void add_segment(Kind kind, const QString& header, const QStringList& before, const QString& value) {
        const qsizetype back = is_plain_word(before.last())                     ? 1
                               : is_plain_word(before.value(before.size() - 2)) ? 2
                                                                                : 0;
        const QString owner = back > 0 ? before[before.size() - back] : QString();
        const QString slash = header.isEmpty() ? R"(\\?/)" : "/";
        const QString lead =
            back == 0 ? "/" : '/' + owner + slash + (back == 2 ? R"([\w.~%-]+)" + slash : QString());
        const QString shape = is_digits(value)
                                  ? R"((\d+)(?![\w-]))"
                                  : QString(R"(([\w~-]{%1,}))").arg(std::min<qsizetype>(8, value.size()));
        add(value, {kind, pattern_in(header, lead + shape), "id", owner});
    }

    const QSet<QString>& wanted_;
};

/// Matches the value however its punctuation is escaped in a script or a URL.
QString pattern_for(const QString& value) {
    QString pattern;
    for (const QChar each : value) {
        const QString code = QString::number(each.unicode(), 16).rightJustified(2, '0');
        pattern += each.isLetterOrNumber() || each == '_' || each.unicode() > 0x7f
                       ? QString(each)
                       : R"((?:\\?)" + literally(each) + R"(|(?i:(?:\\u00|%))" + code + "))";
    }
    return pattern;
}

} // namespace

QHash<QString, std::vector<Source>> ResponseValues::sources_of(const QSet<QString>& wanted) const {
    SourceFinder finder(wanted);
    if (const auto json = parse_json_value(text_.toUtf8())) {
        finder.search_json(*json, "$", {}, {}, false);
    } else if (QStringView(text_).trimmed().startsWith('<')) {
        finder.search_markup(text_);
    }
    finder.search_head(*entry_);
    finder.search_links(text_, {});
    return std::move(finder.found);
}

std::optional<Source> ResponseValues::source_by_boundaries(const QString& value, const QString& name) const {
    static const QRegularExpression other("[^A-Za-z0-9]+");
    static const QRegularExpression label(R"re(([A-Za-z_][\w-]*+)[^\w\n]{1,8}$|^$)re");
    const QStringList runs = value.left(200).split(other);
    if (!text_.contains(std::ranges::max(runs, {}, &QString::size))) {
        return std::nullopt;
    }
    const QString named =
        name.isEmpty() ? QString() : R"(\b)" + literally(name) + R"re(\\?["']?\s*[:=]\s*\\?["']?\K)re";
    const auto match = QRegularExpression(named + R"((?<![A-Za-z0-9]))" + pattern_for(value.left(200)) +
                                          (value.size() <= 200 ? "(?![A-Za-z0-9])" : ""))
                           .match(text_);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const qsizetype from = std::max<qsizetype>(0, match.capturedStart() - 60);
    const QString before = text_.mid(from, match.capturedStart() - from);
    const auto lead = label.match(before);
    const bool is_escaped = match.capturedView().contains('\\');
    const QString shape =
        is_digits(value) ? R"((\d+))"
        : is_escaped
            ? R"re(([^"'\s<>]+))re"
            : R"(([\w.~%+/=)" +
                  literally(QString(value).remove(QRegularExpression(R"([\w.~%+/=-])")).left(20)) + "-]+)";
    const QString start =
        before.isEmpty() ? "^" : literally(lead.hasMatch() ? lead.captured() : before.right(8));
    return Source{Kind::Boundaries,
                  pattern_in({}, start + shape),
                  lead.captured(1),
                  {},
                  is_escaped                               ? Coding::JavaScript
                  : value.startsWith(match.capturedView()) ? Coding::Plain
                                                           : Coding::Percent};
}

QStringList ResponseValues::matches_of(const Extractor& extractor) {
    QStringList matches;
    if (extractor.kind == Extractor::Kind::Css) {
        const Markup& page =
            markup_ ? *markup_ : markup_.emplace(Markup::parse(text_.toUtf8(), entry_->type().toUtf8()));
        const MarkupQuery query =
            MarkupQuery::from_css(extractor.expression, extractor.attribute).value_or(MarkupQuery());
        for (const Value& each : query.values_in(page).value_or(Value::List())) {
            matches << each.text();
        }
        return matches;
    }
    const QString wanted =
        extractor.kind == Extractor::Kind::Header ? extractor.expression : extractor.header;
    QStringList lines;
    for (const Header& header : entry_->response_headers()) {
        lines << (header.is(qPrintable(wanted)) ? QStringList(header.value) : QStringList());
    }
    if (extractor.kind == Extractor::Kind::Header) {
        return lines;
    }
    const QString searched = wanted.isEmpty() ? text_ : lines.join('\n');
    for (const auto& match : QRegularExpression(extractor.expression).globalMatch(searched)) {
        matches << match.captured(1);
    }
    return matches;
}

bool ResponseValues::confirm(Source& source, const QString& value) {
    if (source.kind == Kind::Json || source.kind == Kind::Cookie) {
        return true;
    }
    QStringList matches = matches_of(source.extractor);
    std::ranges::transform(matches, matches.begin(),
                           [&](const QString& each) { return decoded_as(source.coding, each); });
    const auto place = static_cast<int>(matches.indexOf(value));
    if (place > 0) {
        source.extractor.match = Extractor::Match::Numbered;
        source.extractor.number = place + 1;
    }
    source.is_in_list = matches.count(value) < matches.size();
    return place >= 0;
}

} // namespace kneepoint::har
