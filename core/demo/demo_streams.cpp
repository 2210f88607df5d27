#include "core/demo/demo_streams.h"

namespace kneepoint {

using namespace std::chrono_literals;

std::optional<DemoStreams::BatchUse> DemoStreams::batch_use() const {
    // A chat that only awaits the next batch is not waiting for a place.
    const std::size_t all = batch_.size() + waiting_.size();
    const std::size_t placed = std::min(all, batch_places);
    return has_chatted_ ? std::optional(BatchUse{placed, all - placed}) : std::nullopt;
}

bool DemoStreams::take(const ServedRequest& request) {
    constexpr std::size_t longest_queue = 1000;
    if (request.path == "/events") {
        const auto feed = feeds_.emplace(feeds_.end(), reactor_);
        feed->write = request.begin_events();
        send_event(feed, reactor_.now());
    } else if (request.path == "/v1/chat/completions") {
        const ServedRequest::Write write = request.begin_events();
        if (waiting_.size() == longest_queue) {
            write("data: {\"error\": {\"message\": \"The queue is full.\"}}\n\n", true);
            return true;
        }
        write("data: {\"choices\": [{\"delta\": {\"role\": \"assistant\"}}]}\n\n", false);
        has_chatted_ = true;
        waiting_.push_back({write});
        if (batch_.empty()) {
            start_batch(reactor_.now());
        }
    } else {
        return false;
    }
    return true;
}

void DemoStreams::send_event(std::list<Feed>::iterator feed, Clock::time_point due) {
    constexpr int events = 10;
    const bool is_last = ++feed->sent == events;
    const QByteArray event = QByteArray(is_last ? "event: done" : "event: progress") +
                             "\ndata: {\"percent\": " + QByteArray::number(100 * feed->sent / events) +
                             "}\n\n";
    if (feed->write(event, is_last) && !is_last) {
        feed->timer.fire_at(due + 100ms, [this, feed, due] { send_event(feed, due + 100ms); });
    } else {
        feeds_.erase(feed);
    }
}

// A batch starts when the last one was due to end, so a late timer costs no capacity.
void DemoStreams::start_batch(Clock::time_point time) {
    for (; batch_.size() < batch_places && !waiting_.empty(); waiting_.pop_front()) {
        batch_.push_back(std::move(waiting_.front()));
    }
    if (!batch_.empty()) {
        const Clock::time_point end = time + 10ms + 2ms * std::ssize(batch_);
        batch_timer_.fire_at(end, [this, end] { end_batch(end); });
    }
}

void DemoStreams::end_batch(Clock::time_point time) {
    constexpr int answer_tokens = 25;
    const QByteArray token = "data: {\"choices\": [{\"delta\": {\"content\": \"word \"}}]}\n\n";
    const QByteArray ending = "data: {\"choices\": [{\"delta\": {}, \"finish_reason\": \"length\"}]}\n\n"
                              "data: {\"choices\": [], \"usage\": {\"completion_tokens\": " +
                              QByteArray::number(answer_tokens) + "}}\n\ndata: [DONE]\n\n";
    std::vector<Chat> going_on;
    for (Chat& chat : batch_) {
        const bool is_last = ++chat.tokens == answer_tokens;
        if (chat.write(is_last ? token + ending : token, is_last) && !is_last) {
            going_on.push_back(std::move(chat));
        }
    }
    batch_ = std::move(going_on);
    start_batch(time);
}

} // namespace kneepoint
