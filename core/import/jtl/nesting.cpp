#include "core/import/jtl/nesting.h"

namespace kneepoint::jtl {
namespace {

constexpr std::size_t max_threads_kept = 100'000;
constexpr std::size_t max_thread_name = 200;
/// Start and end are each rounded to a millisecond.
constexpr std::int64_t rounding_ms = 2;

bool descends_from(std::string_view label, std::string_view ancestor) {
    auto parent = parent_label(label);
    while (parent && parent->size() > ancestor.size()) {
        parent = parent_label(*parent);
    }
    return parent == ancestor;
}

} // namespace

std::optional<std::string_view> parent_label(std::string_view label) {
    const std::size_t dash = label.find_last_not_of("0123456789");
    return dash != std::string_view::npos && dash + 1 < label.size() && label[dash] == '-'
               ? std::optional(label.substr(0, dash))
               : std::nullopt;
}

Nesting::Thread& Nesting::thread_of(const Fields& fields) {
    // Keep the end of a long name, which holds the thread's number.
    key_.assign(fields.host.substr(0, max_thread_name))
        .append(fields.thread.substr(fields.thread.size() - std::min(fields.thread.size(), max_thread_name)));
    if (const auto found = threads_.find(key_); found != threads_.end()) {
        return found->second;
    }
    if (threads_.size() >= max_threads_kept) {
        older_threads_ = std::exchange(threads_, {});
    }
    if (auto older = older_threads_.extract(key_)) {
        return threads_.insert(std::move(older)).position->second;
    }
    return threads_[key_] = {
               {false, fields.thread.empty() ? 0 : ++threads_seen_, machines_.source_of(fields)}};
}

// In CSV, sub-samples follow their parent. They are named "Parent-0" and so on, or by their URLs if JMeter's
// renaming is off.
bool Nesting::is_sub_sample(const Thread& thread, const Sample& sample) {
    if (!thread.last || thread.last->kind == Kind::Transaction ||
        (thread.last->kind == Kind::Unmarked && !sample.text.is_not_http) ||
        sample.elapsed_ms > thread.last->span_ms + rounding_ms) {
        return false;
    }
    const std::string_view label = sample.text.label;
    const std::int64_t offset_ms = sample.stamp_ms - thread.last->stamp_ms;
    const std::int64_t room_ms = thread.last->span_ms - sample.elapsed_ms;
    if (descends_from(label, thread.last_label)) {
        return thread.in_sub_samples ||
               (label.ends_with("-0") && std::abs(offset_ms) <= room_ms + rounding_ms);
    }
    const bool is_url = label.starts_with("http://") || label.starts_with("https://");
    return is_url && thread.place.thread != 0 && label != thread.last_label &&
           thread.last->span_ms > rounding_ms &&
           (thread.in_sub_samples
                ? offset_ms >= 0 && offset_ms <= room_ms + rounding_ms && offset_ms < thread.last->span_ms
                : offset_ms == 0);
}

void Nesting::compare(const Row& before, const Row& after) {
    const bool both_requests = before.kind == after.kind && before.kind != Kind::Transaction;
    if (both_requests && after.stamp_ms + after.span_ms + rounding_ms < before.stamp_ms) {
        ++went_back_;
        return;
    }
    for (const Stamps stamps : {Stamps::Start, Stamps::End}) {
        const auto start_of = [&](const Row& row) {
            return row.stamp_ms - (stamps == Stamps::End ? row.span_ms : 0);
        };
        const std::int64_t apart_ms = start_of(after) - start_of(before);
        const bool overlap = apart_ms + rounding_ms < before.span_ms;
        if (overlap && before.kind == after.kind) {
            ++overlaps_[stamps];
            request_overlaps_[stamps] += before.kind == Kind::Request ? 1 : 0;
        }
        for (const auto& [outer, inner] : {std::pair(&before, &after), {&after, &before}}) {
            // An unmarked row may be a request, so neither rounding nor a transaction around it may count.
            const std::int64_t offset_ms = start_of(*inner) - start_of(*outer);
            const bool holds =
                outer->kind == Kind::Transaction
                    ? overlap || apart_ms <= 0
                    : outer->kind == Kind::Unmarked && offset_ms >= 0 &&
                          offset_ms + rounding_ms < outer->span_ms &&
                          offset_ms + inner->span_ms > rounding_ms &&
                          offset_ms + inner->span_ms <= outer->span_ms + rounding_ms &&
                          (inner->kind != Kind::Transaction || inner->span_ms < outer->span_ms);
            if (holds && outer->span_ms >= inner->span_ms) {
                held_.resize(std::max(held_.size(), outer->label + 1));
                ++held_[outer->label][stamps];
            }
        }
    }
}

Nesting::Place Nesting::place(const Sample& sample, std::size_t label) {
    Thread& thread = thread_of(sample.text);
    if (std::exchange(thread.file, machines_.file()) != machines_.file()) {
        thread.place.source = machines_.source_of(sample.text);
        // A thread that starts over in another file is another thread.
        if (thread.last && sample.stamp_ms <= thread.last->stamp_ms) {
            thread.last.reset();
        }
    }
    thread.in_sub_samples = is_sub_sample(thread, sample);
    if (thread.in_sub_samples) {
        return {.is_sub_sample = true};
    }
    const Row row{sample.stamp_ms, sample.elapsed_ms + sample.idle_ms, label, kind_of(sample.text)};
    machines_.note_sample(thread.place.source, row.stamp_ms, row.stamp_ms + row.span_ms);
    if (thread.last && thread.place.thread != 0) {
        compare(*thread.last, row);
    }
    thread.last = row;
    thread.last_label = sample.text.label.substr(0, 10 * max_thread_name);
    return thread.place;
}

std::optional<Stamps> Nesting::stamps_shown() const {
    // Threads of one name on several machines overlap either way, so only a clear difference counts.
    const auto far_fewer = [](std::int64_t few, std::int64_t many) { return many >= 10 * few + 3; };
    return far_fewer(overlaps_.if_end, overlaps_.if_start)   ? std::optional(Stamps::End)
           : far_fewer(overlaps_.if_start, overlaps_.if_end) ? std::optional(Stamps::Start)
                                                             : std::nullopt;
}

bool Nesting::stands_alone(std::size_t label, std::int64_t rows, Stamps stamps) const {
    return threads_seen_ > 0 && !is_reordered() && (label >= held_.size() || 4 * held_[label][stamps] < rows);
}

std::int64_t Nesting::times_enclosing(std::size_t label, Stamps stamps) const {
    const std::int64_t times = label < held_.size() ? held_[label][stamps] : 0;
    // Where plain requests overlap too, threads share their names, and enclosing proves nothing.
    return 4 * request_overlaps_[stamps] > times ? 0 : times;
}

} // namespace kneepoint::jtl
