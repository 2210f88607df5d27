#include "core/import/har/har_sockets.h"

#include "core/base/json_parser.h"
#include "core/import/recorded_request.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint::har {
namespace {

struct Frame {
    bool is_sent = false;
    bool is_binary = false;
    double time_s = 0;
    /// Base64 if it is binary.
    QString text;
    /// It is a heartbeat, or has been taken as a reply.
    bool is_used = false;
};

/// Socket.IO's, the plain words, and those of GraphQL's subscriptions and of SignalR.
const NamedTexts& known_heartbeats() {
    static const NamedTexts known{{"2", "3"},
                                  {"ping", "pong"},
                                  {"PING", "PONG"},
                                  {R"({"type":"ping"})", R"({"type":"pong"})"},
                                  {"{\"type\":6}\x1e", "{\"type\":6}\x1e"}};
    return known;
}

std::vector<Frame> frames_of(const Entry& socket) {
    constexpr int binary = 2;
    std::vector<Frame> frames;
    double time_s = socket.end_s;
    for (const QJsonValue frame : socket.json["_webSocketMessages"].toArray()) {
        time_s = socket.start_s > 0 ? std::max(time_s, frame["time"].toDouble()) : 0;
        if (const int opcode = frame["opcode"].toInt(1); opcode == 1 || opcode == binary) {
            frames.push_back({frame["type"] == "send", opcode == binary, time_s, frame["data"].toString()});
        }
    }
    return frames;
}

/// What says of which kind a message is: a member of its JSON, or Socket.IO's number and event.
Expect kind_of(const QString& text) {
    static const QRegularExpression socket_io(R"(^\d{1,6}(?:probe$|$|(?=[/{\[])(?:\["[\w .:-]{1,60}")?))");
    static const QRegularExpression word(R"(^[A-Za-z_][\w.:/-]{0,39}$|^\d$)");
    const Value json = text.startsWith('{') ? parse_json_value(text.toUtf8()).value_or(Value()) : Value();
    for (const char* key : {"type", "event", "op", "action", "method", "kind", "msg", "cmd"}) {
        if (!json[key].is_null() && json[key].text().contains(word)) {
            return {.json = {{QString("$.") + key, json[key].text()}}};
        }
    }
    if (const auto match = socket_io.match(text); match.hasMatch()) {
        return {.matches = {'^' + QRegularExpression::escape(match.captured()) +
                            (match.captured().back().isDigit() ? "(?!\\d)" : "")}};
    }
    if (text.contains(word) && !text.contains(QRegularExpression(R"(\d)"))) {
        return {.contains = {text}};
    }
    // With nothing better, a message is known by its first member.
    const QString first = json.members().empty() ? QString() : json.members().front().name;
    return {.has = first.contains(QRegularExpression(R"(^[A-Za-z_]\w{0,39}$)")) ? QStringList("$." + first)
                                                                                : QStringList()};
}

/// The member by which a reply names the message that it answers.
std::optional<Value::Member> shared_id(const QString& sent, const QString& reply) {
    static const QRegularExpression names_id(R"(^(\w*[iI][dD]|ref|seq|nonce)$)");
    const Value question = parse_json_value(sent.toUtf8()).value_or(Value());
    const Value answer = question.is_object() ? parse_json_value(reply.toUtf8()).value_or(Value()) : Value();
    for (const Value::Member& member : question.members()) {
        if (member.name.contains(names_id) && !member.value.is_null() &&
            answer[member.name] == member.value) {
            return member;
        }
    }
    return std::nullopt;
}

/// One with the same id, or else the first before the next send that is of a kind which never came unasked.
Frame* reply_to(std::span<Frame> frames, const std::vector<Expect>& pushed) {
    constexpr double longest_wait_s = 5;
    constexpr std::size_t furthest = 200;
    const Frame& sent = frames.front();
    Frame* first = nullptr;
    bool is_past_send = false;
    for (Frame& frame : frames.first(std::min(frames.size(), furthest)).subspan(1)) {
        is_past_send = is_past_send || (frame.is_sent && !frame.is_used);
        if (frame.is_sent || frame.is_used || frame.time_s - sent.time_s > longest_wait_s) {
            continue;
        }
        if (shared_id(sent.text, frame.text)) {
            return &frame;
        }
        if (first == nullptr && !is_past_send && std::ranges::count(pushed, kind_of(frame.text)) == 0) {
            first = &frame;
        }
    }
    return first;
}

/// The kinds of messages that came long after any that was sent.
std::vector<Expect> pushed_kinds(const std::vector<Frame>& frames, double opened_s) {
    constexpr double quiet_s = 2;
    constexpr std::size_t most = 50;
    std::vector<Expect> kinds;
    double sent_s = opened_s;
    for (const Frame& frame : frames) {
        sent_s = frame.is_sent && !frame.is_used ? frame.time_s : sent_s;
        if (frame.time_s - sent_s > quiet_s && kinds.size() < most) {
            if (const Expect kind = kind_of(frame.text);
                kind != Expect() && std::ranges::count(kinds, kind) == 0) {
                kinds.push_back(kind);
            }
        }
    }
    return kinds;
}

Entry message_entry(const Entry& socket, const Frame* sent, Frame* reply) {
    const QString reply_text = reply == nullptr || reply->is_binary ? QString() : reply->text;
    const QJsonObject content{{"text", reply_text},
                              {"mimeType", reply_text.startsWith('{') || reply_text.startsWith('[')
                                               ? "application/json"
                                               : "text/plain"}};
    Entry entry{socket.number,
                QJsonObject{{"request",
                             QJsonObject{{"postData",
                                          QJsonObject{{"text", sent != nullptr ? sent->text : QString()}}}}},
                            {"response", QJsonObject{{"content", content}}}},
                {.protocol = Protocol::Message,
                 .message = {sent != nullptr, sent != nullptr && sent->is_binary,
                             reply != nullptr ? std::optional(Expect()) : std::nullopt}},
                socket.url};
    entry.start_s = sent != nullptr ? sent->time_s : socket.end_s;
    entry.end_s = reply != nullptr ? reply->time_s : entry.start_s;
    entry.status = socket.status;
    entry.socket = &socket;
    if (reply != nullptr) {
        reply->is_used = true;
    }
    return entry;
}

void add_messages(const Entry& socket, std::deque<Entry>& made, ImportedPlan& imported) {
    constexpr int most_sent = 50;
    std::vector<Frame> frames = frames_of(socket);
    const NamedTexts heartbeats = heartbeats_of(socket);
    for (Frame& frame : frames) {
        frame.is_used = std::ranges::count(heartbeats, frame.text,
                                           frame.is_sent ? &NamedTexts::value_type::second
                                                         : &NamedTexts::value_type::first) > 0;
    }
    const std::vector<Expect> pushed = pushed_kinds(frames, socket.end_s);
    // A client often waits for the server's greeting.
    if (!frames.empty() && !frames.front().is_sent && !frames.front().is_used &&
        frames.front().time_s - socket.end_s < 1) {
        made.push_back(message_entry(socket, nullptr, frames.data()));
    }
    int sent = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (frames[i].is_sent && !frames[i].is_used && ++sent <= most_sent) {
            made.push_back(message_entry(socket, &frames[i], reply_to(std::span(frames).subspan(i), pushed)));
        }
    }
    if (sent > most_sent) {
        imported.unsupported << QObject::tr("%1 sent %2 messages. Only the first %3 are in the plan.")
                                    .arg(short_label(socket.begun))
                                    .arg(sent)
                                    .arg(most_sent);
    } else if (frames.empty()) {
        imported.notes << QObject::tr("%1 has no messages in the recording, so it is only held open. "
                                      "Chromium's HAR files have them.")
                              .arg(short_label(socket.begun));
    }
}

} // namespace

std::vector<const Entry*> with_messages(std::span<const Entry* const> entries, std::deque<Entry>& made,
                                        ImportedPlan& imported) {
    std::vector<const Entry*> all;
    for (const Entry* entry : entries) {
        all.push_back(entry);
        const std::size_t first = made.size();
        if (entry->begun.protocol == Protocol::WebSocket) {
            add_messages(*entry, made, imported);
        }
        for (std::size_t i = first; i < made.size(); ++i) {
            all.push_back(&made[i]);
        }
    }
    std::ranges::stable_sort(all, {}, &Entry::start_s);
    return all;
}

NamedTexts heartbeats_of(const Entry& socket) {
    const std::vector<Frame> frames = frames_of(socket);
    NamedTexts found;
    for (const auto& heartbeat : known_heartbeats()) {
        const auto is_exchange = [&](const Frame& heard, const Frame& reply) {
            return !heard.is_sent && heard.text == heartbeat.first && reply.is_sent &&
                   reply.text == heartbeat.second;
        };
        // A short recording of Socket.IO has no ping yet.
        if (std::ranges::adjacent_find(frames, is_exchange) != frames.end() ||
            (heartbeat.first == "2" && socket.url.query().contains("EIO=4"))) {
            found.push_back(heartbeat);
        }
    }
    return found;
}

void await_reply(Step& step) {
    std::optional<Expect>& await = step.request.message.await;
    if (!await) {
        return;
    }
    const QString reply = step.entry->response_text();
    *await = kind_of(reply);
    if (const auto id = shared_id(step.entry->request("postData")["text"].toString(), reply)) {
        // The id may have become a value. One that is made anew each time cannot be awaited.
        const QString sent = parse_json_value(std::get<TextBody>(step.request.body).text.toUtf8())
                                 .value_or(Value())[id->name]
                                 .text();
        if (sent != "null" && !sent.contains("${uuid") && !sent.contains("${now")) {
            await->json.emplace_back("$." + id->name, sent);
        }
    }
    if (!reply.isEmpty() && !reply.contains("error", Qt::CaseInsensitive)) {
        step.request.expect.lacks << R"("error")";
    }
}

} // namespace kneepoint::har
