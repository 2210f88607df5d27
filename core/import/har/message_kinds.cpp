#include "core/import/har/message_kinds.h"

#include "core/base/json_parser.h"

#include <QRegularExpression>

namespace kneepoint::har {
namespace {

/// SignalR ends each message with it, which leaves the message no JSON.
constexpr QChar record_separator(0x1e);
// Phoenix's message is [join, ref, topic, event, payload].
constexpr std::size_t phoenix_size = 5;

Value json_in(const QString& text) {
    return parse_json_value(text.section(record_separator, 0, 0).toUtf8()).value_or(Value());
}

void add_member(Expect& checks, const QString& text, const QString& name, const Value& value) {
    if (text.contains(record_separator)) {
        checks.contains << to_json(name) + ':' + to_json(value);
    } else {
        checks.json.emplace_back("$." + name, value.text());
    }
}

} // namespace

Expect kind_of_message(const QString& text) {
    static const QRegularExpression socket_io(R"(^\d{1,6}(?:probe$|$|(?=[/{\[])(?:\["[\w .:-]{1,60}")?))");
    static const QRegularExpression word(R"(^[A-Za-z_][\w.:/-]{0,39}$|^\d$)");
    static const QRegularExpression first_word(R"(^[A-Za-z_]{2,30}\b)");
    const Value json = json_in(text);
    Expect checks;
    for (const char* key : {"type", "event", "op", "action", "method", "kind", "msg", "cmd"}) {
        if (!json[key].is_null() && json[key].text().contains(word)) {
            add_member(checks, text, key, json[key]);
            return checks;
        }
    }
    if (const Value::List& items = json.items();
        items.size() == phoenix_size && items[3].text().contains(word)) {
        checks.json = {{"$[3]", items[3].text()}};
    } else if (const auto numbered = socket_io.match(text); numbered.hasMatch()) {
        const QString start = numbered.captured();
        checks.matches << '^' + QRegularExpression::escape(start) + (start.back().isDigit() ? "(?!\\d)" : "");
    } else if (const auto named = first_word.match(text); named.hasMatch()) {
        checks.matches << '^' + named.captured() + "\\b";
    } else if (!json.members().empty() && !text.contains(record_separator) &&
               json.members().front().name.contains(QRegularExpression(R"(^[A-Za-z_]\w{0,39}$)"))) {
        checks.has << "$." + json.members().front().name;
    }
    return checks;
}

Expect none_of_kinds(const std::vector<Expect>& kinds) {
    Expect checks;
    for (const Expect& kind : kinds) {
        checks.lacks << kind.contains;
        for (const auto& [path, value] : kind.json) {
            checks.lacks << to_json(value);
        }
        for (const QString& start : kind.matches) {
            checks.matches << "^(?!" + start + ')';
        }
    }
    return checks;
}

std::optional<Expect> same_id_as(const QString& sent, const QString& reply, const QString& planned) {
    static const QRegularExpression asks_for_ack(R"(^42((?:/[^,]*,)?\d+)\[)");
    static const QRegularExpression names_id(R"(^(\w*[iI][dD]|ref|seq|nonce)$)");
    if (const auto ack = asks_for_ack.match(sent);
        ack.hasMatch() && reply.startsWith("43" + ack.captured(1) + '[')) {
        return Expect{.matches = {'^' + QRegularExpression::escape("43" + ack.captured(1) + '[')}};
    }
    const Value question = json_in(sent);
    const Value answer = question.is_null() ? Value() : json_in(reply);
    if (question.items().size() == phoenix_size && answer.items().size() == phoenix_size &&
        !question.items()[1].is_null() && question.items()[1] == answer.items()[1]) {
        return Expect{.json = {{"$[1]", as_literal(answer.items()[1].text())}}};
    }
    for (const Value::Member& member : question.members()) {
        if (member.name.contains(names_id) && !member.value.is_null() &&
            answer[member.name] == member.value) {
            // An id that is made anew each time cannot be awaited.
            const Value id = json_in(planned)[member.name];
            Expect checks;
            if (!id.is_null() && !id.text().contains("${uuid") && !id.text().contains("${now")) {
                add_member(checks, reply, member.name, id);
            }
            return checks;
        }
    }
    return std::nullopt;
}

Expect both(Expect one, const Expect& other) {
    one.contains << other.contains;
    one.matches << other.matches;
    one.json.insert(one.json.end(), other.json.begin(), other.json.end());
    return one;
}

} // namespace kneepoint::har
