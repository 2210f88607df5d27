#include "ui/journey/response_values.h"

#include "core/markup/markup_query.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

QString variable_for(const QString& name) {
    static const QRegularExpression other(R"([^A-Za-z0-9_]+)");
    const QString plain = QString(name).replace(other, "_").left(40);
    return plain.isEmpty() || plain.front().isDigit() || !check_variable_name(plain) ? "value" : plain;
}

ResponseValue json_value(const QString& name, const Value& value, const QString& path,
                         const QString& variable) {
    const bool holds = value.is_list() || value.is_object();
    return {.name = name,
            .shown = value.is_list()
                         ? (value.items().size() == 1 ? QObject::tr("%1 item") : QObject::tr("%1 items"))
                               .arg(value.items().size())
                     : holds ? QString()
                             : to_json(value),
            .text = holds ? std::nullopt : std::optional(value.text()),
            .pick = {variable_for(variable), Extractor::Kind::Json, path},
            .holder = holds ? &value : nullptr};
}

/// Unlike Qt's escaping, this leaves spaces, quotes and slashes readable.
QString as_pattern(const QString& text) {
    QString pattern;
    for (const QChar sign : text) {
        pattern += QStringView(uR"(\^$.|?*+()[]{})").contains(sign) ? QString('\\') + sign : sign;
    }
    return pattern;
}

QString with_any_numbers(const QString& text) {
    static const QRegularExpression number(R"(\d+)");
    return as_pattern(text).split(number).join(R"(\d+)");
}

QString css_text(QString text) {
    return '"' + text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\a ") + '"';
}

QStringList texts_at(const Markup& page, const QString& selector, const QString& attribute) {
    QStringList texts;
    if (const auto query = MarkupQuery::from_css(selector, attribute)) {
        for (const Value& value : query->values_in(page).value_or(Value::List())) {
            texts << value.text();
        }
    }
    return texts;
}

} // namespace

ResponseValue root_value(const Value& document) {
    ResponseValue root = json_value("$", document, "$", "value");
    root.list_name = QObject::tr("the list");
    return root;
}

std::size_t count_within(const ResponseValue& outer) {
    return outer.holder == nullptr ? 0 : outer.holder->items().size() + outer.holder->members().size();
}

ResponseValue value_within(const ResponseValue& outer, std::size_t index) {
    static const QRegularExpression plain_name(R"(\A[A-Za-z_][A-Za-z0-9_]*\z)");
    const QString& path = outer.pick.expression;
    ResponseValue inner;
    if (outer.holder->is_list()) {
        inner = json_value(QString::number(index), outer.holder->items()[index],
                           path + '[' + QString::number(index) + ']', outer.pick.name);
        inner.any_path = path + "[*]";
        inner.list_name = path == "$" ? outer.list_name : outer.name;
    } else {
        const Value::Member& member = outer.holder->members()[index];
        const QString segment =
            member.name.contains(plain_name) ? '.' + member.name : '[' + to_json(member.name) + ']';
        inner = json_value(member.name, member.value, path + segment, member.name);
        inner.any_path = outer.any_path.isEmpty() ? QString() : outer.any_path + segment;
        inner.list_name = outer.list_name;
    }
    if (!inner.any_path.isEmpty()) {
        inner.pick_any = {
            {.name = inner.pick.name, .expression = inner.any_path, .match = Extractor::Match::Random},
            outer.holder->is_list() ? QObject::tr("item of %1").arg(inner.list_name)
                                    : QObject::tr("%1 from %2").arg(inner.name, inner.list_name)};
    }
    return inner;
}

std::vector<ResponseValue> values_in_page(const QByteArray& body, const QByteArray& content_type) {
    constexpr qsizetype most_of_a_kind = 200;
    const Markup page = Markup::parse(body, content_type);
    std::vector<ResponseValue> values;
    const auto add = [&](const QString& label, const QString& variable, const QString& selector,
                         const QString& attribute) {
        if (const QStringList found = texts_at(page, selector, attribute); !found.isEmpty()) {
            values.push_back({label,
                              found.front(),
                              found.front(),
                              {.name = variable_for(variable),
                               .kind = Extractor::Kind::Css,
                               .expression = selector,
                               .attribute = attribute}});
        }
    };
    add(QObject::tr("title"), "title", "title", {});
    add(QObject::tr("heading"), "heading", "h1", {});
    for (const auto& [tag, attribute, label] :
         {std::tuple(QString("input"), QString("value"), QObject::tr("field %1")),
          {"meta", "content", QObject::tr("meta %1")}}) {
        QStringList names = texts_at(page, tag + "[name][" + attribute + ']', "name");
        names.removeDuplicates();
        for (const QString& name : names.mid(0, most_of_a_kind)) {
            add(label.arg(name), name, tag + "[name=" + css_text(name) + ']', attribute);
        }
    }

    // Links that differ only in their numbers are of one kind, such as the items of a list.

    QMap<QString, QStringList> kinds;
    for (const QString& link : texts_at(page, "a[href]", "href")) {
        kinds[with_any_numbers(link)] << link;
    }
    for (auto kind = kinds.begin(); kind != kinds.end() && std::ssize(values) < 3 * most_of_a_kind; ++kind) {
        kind->removeDuplicates();
        if (kind->size() > 1 && !kind->front().contains('&')) {
            const Extractor any{.name = "link",
                                .kind = Extractor::Kind::Regex,
                                .expression = "href=[\"'](" + kind.key() + ")[\"']",
                                .match = Extractor::Match::Random};
            Extractor first = any;
            first.match = Extractor::Match::First;
            values.push_back({QObject::tr("%1 links like").arg(kind->size()), kind->front(), kind->front(),
                              first, std::pair(any, QObject::tr("one of these links"))});
        }
    }
    return values;
}

std::vector<ResponseValue> values_in_headers(const Response& response) {
    std::vector<ResponseValue> values;
    for (const auto& [name, bytes] : response.headers.all()) {
        const QString header = QString::fromLatin1(name);
        const QString text = QString::fromUtf8(bytes);
        const QString cookie = text.section('=', 0, 0).trimmed();
        values.push_back({header, text, text,
                          header.compare("Set-Cookie", Qt::CaseInsensitive) == 0
                              ? Extractor{variable_for(cookie), Extractor::Kind::Cookie, cookie}
                              : Extractor{variable_for(header.toLower()), Extractor::Kind::Header, header}});
    }
    return values;
}

ResponseValue value_in_text(const QString& text, qsizetype from, qsizetype to) {

    const QString selected = text.mid(from, to - from);
    const QString before = text.left(from).right(24).section('\n', -1);
    const QString after = text.mid(to, 1);
    const QString pattern =
        (before.isEmpty() ? "(?m)^" : with_any_numbers(before)) +
        (after.isEmpty() || after == "\n" ? R"(([^\r\n]*))" : "(.*?)" + as_pattern(after));
    return {selected, selected, selected, {"value", Extractor::Kind::Regex, pattern}};
}

} // namespace kneepoint
