#include "core/import/har/request_fields.h"

#include "core/base/json_parser.h"
#include "core/base/overloaded.h"
#include "core/import/har/value_shapes.h"

#include <QRegularExpression>

#include <ranges>

namespace kneepoint::har {
namespace {

using Place = Field::Place;

QString percent_decoded(QString text, bool plus_is_space = true) {
    return QUrl::fromPercentEncoding((plus_is_space ? text.replace('+', ' ') : text).toUtf8());
}

class FieldFinder {
public:
    std::vector<Field> fields;

    void add_url(QString& url, bool is_referer) {
        static const QRegularExpression path(R"(^[^/?]*//[^/?]*\K[^?]*)");
        static const QRegularExpression segment(
            R"(/([^/]+?)(?:\.(?:json|html?|xml|pdf|csv|php|aspx))?(?=/|$))");
        static const QRegularExpression word("^[A-Za-z_-]+$");
        const auto whole = path.match(url);
        const QString segments = whole.captured();
        QString last_word;
        for (const auto& match : segment.globalMatch(segments)) {
            add(is_referer ? Place::Referer : Place::Path, last_word,
                percent_decoded(match.captured(1), false), url,
                whole.capturedStart() + match.capturedStart(1), match.capturedLength(1));
            last_word = match.captured(1).contains(word) ? match.captured(1) : last_word;
        }
        if (whole.hasMatch()) {
            add_pairs(is_referer ? Place::Referer : Place::Query, url, whole.capturedEnd());
        }
    }

    void add_header(Header& header) {
        static const QRegularExpression browsers_own(
            "^(accept.*|sec-.*|content-.*|user-agent|origin|host|cache-control|pragma|priority|dnt|range|"
            "upgrade-.*|x-requested-with|access-control-.*)$",
            QRegularExpression::CaseInsensitiveOption);
        static const QRegularExpression cookie(R"(([^=;\s]+)=([^;]*))");
        static const QRegularExpression after_scheme(R"(^(?:[A-Za-z-]+ +(?=\S+$))?(.+))");
        if (header.is("Referer")) {
            add_url(header.value, true);
        } else if (header.is("Cookie")) {
            add_matches(Place::Cookie, cookie, header.value);
        } else if (!header.name.contains(browsers_own)) {
            const auto match = after_scheme.match(header.value);
            add(Place::Header, header.name, match.captured(1), header.value, match.capturedStart(1),
                match.capturedLength(1));
        }
    }

    void add_body(QString& text, Syntax syntax) {
        static const QRegularExpression part(
            R"re(; name="([^"\r\n]++)"\r\n(?:[^\r\n]++\r\n){0,5}\r\n(.*?)\r\n--)re",
            QRegularExpression::DotMatchesEverythingOption);
        static const QRegularExpression xml(
            R"re((?|<([\w:.-]++)[^<>]*+>([^<&]++)(?=</)|\s([\w:.-]++)="([^"&]++)"))re");
        if (syntax == Syntax::Json) {
            add_json(text);
        } else if (syntax == Syntax::Form) {
            add_pairs(Place::Form, text, 0);
        } else if (syntax == Syntax::Xml || text.startsWith("--")) {
            add_matches(Place::Body, syntax == Syntax::Xml ? xml : part, text);
        } else {
            add_whole(Place::Body, {}, text);
        }
    }

    void add_whole(Place place, const QString& name, QString& text) {
        add(place, name, text, text, 0, text.size());
    }

private:
    static constexpr std::size_t most_fields = 2000;

    void add(Place place, const QString& name, QString value, QString& text, qsizetype from, qsizetype size) {
        if (size > 0 && fields.size() < most_fields) {
            fields.push_back({place, name, value.replace("$${", "${"), &text, from, from + size});
            fields.back().is_segment = place == Place::Path;
            add_words(fields.back());
        }
    }

    static void add_words(Field& field) {
        // A number after a word in a path; a value after its name, in a query or in GraphQL; and any long
        // word.
        static const QRegularExpression word(
            R"((?:\\?/|%2[Ff])([A-Za-z_-]++)(?:\\?/|%2[Ff])(\d++)(?![\w-])|)"
            R"re((?|(?:[?&]|%3[Ff]|%26)(\w++)(?:=|%3[Dd])(\d++)(?![\w-])|\b(\w++): ?(\d++)(?=[ ,)}])|\b(\w++): ?\\"([^"\\]++)(?=\\"))|)re"
            R"((?:%[[:xdigit:]]{2}|\\.|\$[\w-]*+)(*SKIP)(*FAIL)|([\w-]{12,}+(?:\.[\w-]{12,}+)*+))");
        static const QRegularExpression list_of_numbers(R"(^\d++(?:,\d++)++$)");
        static const QRegularExpression listed(R"(%2[Cc](*SKIP)(*FAIL)|(\d++))");
        const bool is_list = field.value.contains(list_of_numbers);
        const QString written = field.text->mid(field.from, field.to - field.from);
        for (const auto& match : (is_list ? listed : word).globalMatch(written)) {
            const int group = match.lastCapturedIndex();
            const bool is_named = group == 2 || group == 4;
            if (field.words.size() < most_fields &&
                (is_list || is_named ||
                 (match.capturedLength() < written.size() && is_distinctive(match.captured())))) {
                field.words.push_back({field.place, is_named ? match.captured(group - 1) : field.name,
                                       match.captured(group), field.text,
                                       field.from + match.capturedStart(group),
                                       field.from + match.capturedEnd(group)});
                field.words.back().is_segment = field.is_segment || group == 2;
            }
        }
    }

    /// The pattern's groups are a name and a value.
    void add_matches(Place place, const QRegularExpression& pattern, QString& text) {
        for (const auto& match : pattern.globalMatch(text)) {
            add(place, match.captured(1), match.captured(2), text, match.capturedStart(2),
                match.capturedLength(2));
        }
    }

    void add_pairs(Place place, QString& text, qsizetype from) {
        static const QRegularExpression pair(R"((?<![^?&])([^?&=]++)=([^&]*+))");
        for (const auto& match : pair.globalMatch(text, from)) {
            add(place, percent_decoded(match.captured(1)), percent_decoded(match.captured(2)), text,
                match.capturedStart(2), match.capturedLength(2));
        }
    }

    /// The items of a list have the list's name.
    void add_json(QString& text) {
        static const QRegularExpression token(R"re("((?:[^"\\]++|\\.)*+)"(\s*+:)?|(-?\d[\d.eE+-]*+))re");
        QString name;
        for (const auto& match : token.globalMatch(text)) {
            if (match.hasCaptured(2)) {
                name = match.captured(1);
            } else if (match.hasCaptured(3)) {
                add(Place::Body, name, match.captured(3), text, match.capturedStart(3),
                    match.capturedLength(3));
            } else {
                add(Place::Body, name, parse_json_value(match.captured().toUtf8()).value_or("").text(), text,
                    match.capturedStart(1), match.capturedLength(1));
            }
        }
    }
};

} // namespace

std::vector<Field> fields_of(Request& request) {
    FieldFinder finder;
    finder.add_url(request.url, false);
    for (Header& header : request.headers) {
        finder.add_header(header);
    }
    finder.add_whole(Place::Login, "user", request.auth.user);
    finder.add_whole(Place::Login, "password", request.auth.secret);
    std::visit(Overloaded{[&](TextBody& body) {
                              finder.add_body(body.text, syntax_of_body(body.text, request.headers));
                          },
                          [&](FormBody& form) {
                              for (auto& [name, value] : form.fields) {
                                  finder.add_whole(Place::Form, name, value);
                              }
                          },
                          [&](MultipartBody& form) {
                              for (FormPart& part : form.parts) {
                                  finder.add_whole(Place::Body, part.name, part.value);
                              }
                          },
                          [](FileBody&) {}},
               request.body);
    return std::move(finder.fields);
}

void put_replacements(const std::vector<Field>& fields) {
    // From the back, so that the places of the others stay right.
    for (const Field& field : std::views::reverse(fields)) {
        if (field.replacement.isEmpty()) {
            put_replacements(field.words);
        } else {
            field.text->replace(field.from, field.to - field.from, field.replacement);
        }
    }
}

} // namespace kneepoint::har
