#include "core/import/har/har_sockets.h"

#include "core/import/har/message_kinds.h"
#include "core/import/recorded_request.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QObject>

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

Expect kind_of(const Frame& frame) {
    return frame.is_binary ? Expect() : kind_of_message(frame.text);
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

/// One with the same id, or else the first before the next send that is of a kind which is not pushed.
Frame* reply_to(std::span<Frame> frames, const std::vector<Expect>& pushed) {
    constexpr double longest_wait_s = 5;
    constexpr std::size_t furthest = 200;
    const Frame& sent = frames.front();
    Frame* first = nullptr;
    bool is_past_send = false;
    for (Frame& frame : frames.first(std::min(frames.size(), furthest)).subspan(1)) {
        is_past_send = is_past_send || (frame.is_sent && !frame.is_used);
        if (frame.is_sent || frame.is_used) {
            continue;
        }
        if (same_id_as(sent.text, frame.text, sent.text)) {
            return &frame;
        }
        if (first == nullptr && !is_past_send && frame.time_s - sent.time_s <= longest_wait_s &&
            std::ranges::count(pushed, kind_of(frame)) == 0) {
            first = &frame;
        }
    }
    return first;
}

/// The kinds of messages that came before any send, long after one, or twice for one.
std::vector<Expect> pushed_kinds(const std::vector<Frame>& frames) {
    constexpr double quiet_s = 2;
    constexpr std::size_t most = 50;
    std::vector<Expect> pushed;
    std::vector<Expect> since_send;
    const Frame* sent = nullptr;
    int unanswered = 0;
    for (const Frame& frame : frames) {
        if (frame.is_sent && !frame.is_used) {
            sent = &frame;
            ++unanswered;
            since_send.clear();
        } else if (!frame.is_used && pushed.size() < most && since_send.size() < most) {
            const Expect kind = kind_of(frame);
            const bool is_repeat = std::ranges::count(since_send, kind) > 0;
            const bool is_unasked =
                sent == nullptr || (unanswered == 0 && (is_repeat || frame.time_s - sent->time_s > quiet_s));
            unanswered = std::max(0, unanswered - 1);
            if (!is_repeat) {
                since_send.push_back(kind);
            }
            if (is_unasked && kind != Expect() && std::ranges::count(pushed, kind) == 0) {
                pushed.push_back(kind);
            }
        }
    }
    return pushed;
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
    const std::vector<Expect> pushed = pushed_kinds(frames);
    // A client often waits for the server's greeting.
    if (!frames.empty() && !frames.front().is_sent && !frames.front().is_used &&
        frames.front().time_s - socket.end_s < 1) {
        made.push_back(message_entry(socket, nullptr, frames.data()));
    }
    int sent = 0;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (frames[i].is_sent && !frames[i].is_used && ++sent <= most_sent) {
            Frame* reply = reply_to(std::span(frames).subspan(i), pushed);
            Entry& entry = made.emplace_back(message_entry(socket, &frames[i], reply));
            if (reply != nullptr && kind_of(*reply) == Expect()) {
                entry.begun.message.await = none_of_kinds(pushed);
            }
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

void await_reply(Step& step, QStringList& notes) {
    std::optional<Expect>& await = step.request.message.await;
    const QString reply = step.entry->response_text();
    if (!await) {
        notes << QObject::tr("%1 had no clear reply, so the server's time for it is not measured.")
                     .arg(step.name);
        return;
    }
    const Expect kind = kind_of_message(reply);
    const auto id =
        same_id_as(step.entry->request("postData")["text"].toString(), reply, body_text_of(step.request));
    if (kind != Expect() || id) {
        await = both(kind, id.value_or(Expect()));
    } else {
        notes << QObject::tr("%1 has a reply of no clear kind, so another message may pass for it. Check "
                             "what it awaits.")
                     .arg(step.name);
    }
    if (!reply.isEmpty() && !reply.contains("error", Qt::CaseInsensitive)) {
        step.request.expect.lacks << R"("error")";
    }
}

} // namespace kneepoint::har
