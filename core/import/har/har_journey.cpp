#include "core/import/har/har_journey.h"

#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint::har {
namespace {

/// Requests that were all under way at one moment.
struct Wave {
    std::size_t first = 0;
    std::size_t end = 0;
};

/// Whether it may go in parallel with others.
bool is_plain(const Step& step) {
    return !step.entry->is_navigation && step.request.protocol == Protocol::Http;
}

Wave wave_from(std::span<const Step> steps, std::size_t first, std::size_t offset) {
    // Browsers round their times, so a request may seem to start just before the one that it waited for ends.
    constexpr double rounding_s = 0.002;
    double first_end_s = is_plain(steps[first]) ? steps[first].entry->end_s : 0;
    std::size_t end = first + 1;
    for (; end < steps.size() && is_plain(steps[end]) && steps[end].last_source < first + offset &&
           steps[end].entry->start_s < first_end_s - rounding_s;
         ++end) {
        first_end_s = std::min(first_end_s, steps[end].entry->end_s);
    }
    return {first, end};
}

Node node_of(std::span<const Step> wave) {
    Node parallel{Parallel()};
    for (const Step& step : wave) {
        parallel.children.push_back({step.request, step.name});
    }
    return wave.size() == 1 ? parallel.children.front() : parallel;
}

void add_pause(double gap_s, std::vector<Node>& nodes) {
    const double think_s = std::min(limits::think_s, std::round(gap_s * 1e3) / 1e3);
    if (!nodes.empty() && nodes.back().is_request()) {
        nodes.back().request().think = {think_s, think_s};
    } else {
        nodes.push_back({Pause{{think_s, think_s}}});
    }
}

/// The WebSockets that are open, one within the other. Steps go into the innermost until its page is left.
class SocketNest {
public:
    explicit SocketNest(std::span<const Step> steps) : steps_(steps) {}

    void open(const Entry& socket, std::vector<Node>& steps) { open_.emplace_back(&socket, &steps); }
    bool holds(const Entry* socket) const { return std::ranges::count(open_, socket, &Open::first) > 0; }
    std::vector<Node>& innermost(std::vector<Node>& otherwise) const {
        return open_.empty() ? otherwise : *open_.back().second;
    }

    /// Closes those within `socket`, or with none all. They first get their messages from the step `next` on.
    void close_within(const Entry* socket, std::size_t next) {
        for (; !open_.empty() && open_.back().first != socket; open_.pop_back()) {
            for (const Step& step : steps_.subspan(next)) {
                if (step.entry->socket == open_.back().first) {
                    open_.back().second->push_back({step.request, step.name});
                }
            }
        }
    }

private:
    using Open = std::pair<const Entry*, std::vector<Node>*>;

    std::span<const Step> steps_;
    std::vector<Open> open_;
};

} // namespace

std::vector<Node> journey_of(std::span<const Step> steps, std::size_t first, bool has_pauses) {
    // A shorter gap is the browser at work, not a person.
    constexpr double shortest_think_s = 0.1;
    std::vector<Node> journey;
    std::vector<Node>* nodes = &journey;
    QHash<QString, int> visits;
    double quiet_from_s = 0;
    bool is_redirected = false;
    SocketNest sockets(steps);
    for (Wave wave; wave.end < steps.size();) {
        wave = wave_from(steps, wave.end, first);
        const Step& step = steps[wave.first];
        const Entry* socket = step.entry->socket;
        if (socket != nullptr && !sockets.holds(socket)) {
            continue;
        }
        if (const double gap_s = step.entry->start_s - quiet_from_s;
            has_pauses && quiet_from_s > 0 && gap_s >= shortest_think_s) {
            add_pause(gap_s, sockets.innermost(*nodes));
        }
        if (socket != nullptr || step.entry->is_navigation) {
            sockets.close_within(socket, wave.first);
        }
        if (step.entry->is_navigation && !is_redirected) {
            const QString name =
                (step.request.method == "GET" ? QObject::tr("Open %1") : QObject::tr("Submit %1"))
                    .arg(step.name.section(' ', 1));
            const int visit = ++visits[name];
            nodes =
                &journey.emplace_back(Node{Group(), visit == 1 ? name : name + QString(" (%1)").arg(visit)})
                     .children;
        }
        is_redirected = step.entry->is_navigation ? step.entry->redirects() : is_redirected;
        const std::span together = steps.subspan(wave.first, wave.end - wave.first);
        Node& added = sockets.innermost(*nodes).emplace_back(node_of(together));
        if (added.speaks(Protocol::WebSocket)) {
            sockets.open(*step.entry, added.children);
        }
        for (const Step& each : together) {
            quiet_from_s = std::max(quiet_from_s, each.entry->end_s);
        }
    }
    return journey;
}

} // namespace kneepoint::har
