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

/// A remote JMeter puts its address before its threads' names: "10.0.0.2-Users 1-1", "load-2:1099-Users 1-1".
std::string_view address_in(std::string_view thread) {
    const std::size_t colon = thread.find(':');
    const std::size_t from = colon == std::string_view::npos ? 0 : colon + 1;
    const std::size_t end = thread.find_first_not_of("0123456789.", from);
    const std::string_view address = thread.substr(0, end);
    const bool found = end != std::string_view::npos && end >= from + 4 && thread[end] == '-' &&
                       address.find(' ') == std::string_view::npos &&
                       (from > 0 || std::ranges::count(address, '.') == 3);
    return found ? address : std::string_view();
}

} // namespace

std::optional<std::string_view> parent_label(std::string_view label) {
    const std::size_t dash = label.find_last_not_of("0123456789");
    return dash != std::string_view::npos && dash + 1 < label.size() && label[dash] == '-'
               ? std::optional(label.substr(0, dash))
               : std::nullopt;
}

std::uint8_t Nesting::host_of(const Fields& fields) {
    constexpr std::size_t max_hosts = 100;
    const std::string_view address = address_in(fields.thread);
    const std::string name((address.empty() ? fields.host : address).substr(0, max_thread_name));
    if (hosts_.size() < max_hosts) {
        hosts_.try_emplace(name, hosts_.size());
    }
    const auto found = hosts_.find(name);
    return found == hosts_.end() ? 0 : found->second;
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
    return threads_[key_] = {{false, fields.thread.empty() ? 0 : ++threads_seen_, host_of(fields)}};
}

// In CSV, sub-samples follow their parent. They are named "Parent-0" and so on, or by their URLs if JMeter's
// renaming is off.
bool Nesting::is_sub_sample(const Thread& thread, const Sample& sample) {
    if (!thread.last || thread.last->is_transaction ||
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
    const bool both_requests = !before.is_transaction && !after.is_transaction;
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
        overlaps_[stamps] += overlap && before.is_transaction == after.is_transaction ? 1 : 0;
        for (const auto& [outer, inner] : {std::pair(&before, &after), {&after, &before}}) {
            if (outer->is_transaction && outer->span_ms >= inner->span_ms && (overlap || apart_ms <= 0)) {
                held_.resize(std::max(held_.size(), outer->label + 1));
                ++held_[outer->label][stamps];
            }
        }
    }
}

Nesting::Place Nesting::place(const Sample& sample, std::size_t label) {
    Thread& thread = thread_of(sample.text);
    thread.in_sub_samples = is_sub_sample(thread, sample);
    if (thread.in_sub_samples) {
        return {.is_sub_sample = true};
    }
    const Row row{sample.stamp_ms, sample.elapsed_ms + sample.idle_ms, label,
                  is_transaction(sample.text.message)};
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

} // namespace kneepoint::jtl
