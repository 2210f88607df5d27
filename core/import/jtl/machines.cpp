#include "core/import/jtl/machines.h"

#include <algorithm>
#include <numeric>

namespace kneepoint::jtl {
namespace {

constexpr std::size_t max_sources = 2000;
constexpr std::size_t max_source_name = 300;

/// The start of "10.0.0.2-Users 1-1" or "load-2:1099-Users 1-1", which can only be an address.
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

/// "-Users" for "a-Users". Empty for a name that can have no host before it.
std::string_view last_part_of(std::string_view name) {
    return name.substr(std::min(name.size(), name.find_last_of("-_")));
}

} // namespace

// Set-up groups, and the groups of appended runs, are numbered from 1 again. Hence the names and the times.
bool Machines::Source::is_rival_of(const Source& other) const {
    const std::int64_t shared_ms = std::min(to_ms, other.to_ms) - std::max(from_ms, other.from_ms);
    if (group_number != other.group_number || shared_ms < 0) {
        return false;
    }
    // Files of separate machines cover the same time, while the pieces of one file only touch.
    return (name == other.name && file != other.file)
               ? 2 * shared_ms > std::min(to_ms - from_ms, other.to_ms - other.from_ms)
               : !last_part_of(name).empty() && last_part_of(name) == last_part_of(other.name);
}

std::uint16_t Machines::source_of(const Fields& fields) {
    const std::string_view thread = fields.thread.substr(0, max_source_name);
    const std::string_view address = address_in(thread);
    Source source{std::string(address.empty() ? fields.host.substr(0, max_source_name) : address)};
    const std::size_t space = thread.find_last_not_of("0123456789-");
    // Half the table is kept for hosts, in case every thread has a name of its own.
    if (space != std::string_view::npos && thread[space] == ' ' && sources_.size() < max_sources / 2) {
        source.group_number = thread.substr(space + 1, thread.find('-', space) - space - 1);
        source.name = thread.substr(0, space);
        source.file = file_;
    }
    std::tuple key{source.host, source.group_number, source.name, source.file};
    if (const auto found = numbers_.find(key); found != numbers_.end()) {
        return found->second;
    }
    if (sources_.size() >= max_sources) {
        return 0;
    }
    sources_.push_back(std::move(source));
    return numbers_[std::move(key)] = static_cast<std::uint16_t>(sources_.size() - 1);
}

void Machines::note_sample(std::uint16_t source, std::int64_t from_ms, std::int64_t to_ms) {
    sources_[source].from_ms = std::min(sources_[source].from_ms, from_ms);
    sources_[source].to_ms = std::max(sources_[source].to_ms, to_ms);
}

std::vector<std::size_t> Machines::assign() const {
    // The group that ran on most machines goes first, so that the others find every machine there.
    std::vector<std::ptrdiff_t> rivals;
    rivals.reserve(sources_.size());
    for (const Source& source : sources_) {
        rivals.push_back(
            std::ranges::count_if(sources_, [&](const Source& other) { return source.is_rival_of(other); }));
    }
    std::vector<std::size_t> order(sources_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        return std::tuple(-rivals[i], std::string_view(sources_[i].group_number),
                          last_part_of(sources_[i].name));
    });

    std::vector<std::vector<const Source*>> machines;
    std::vector<std::size_t> machine_of(sources_.size());
    for (const std::size_t index : order) {
        const Source& source = sources_[index];
        // Of the machines that can have run this group, take the one whose name begins most like it.
        std::size_t best = machines.size();
        std::ptrdiff_t longest = -1;
        for (std::size_t i = 0; i < machines.size(); ++i) {
            const Source& first = *machines[i].front();
            const std::ptrdiff_t alike =
                std::ranges::mismatch(source.name, first.name).in1 - source.name.begin();
            if (first.host == source.host && alike > longest &&
                std::ranges::none_of(machines[i],
                                     [&](const Source* each) { return source.is_rival_of(*each); })) {
                best = i;
                longest = alike;
            }
        }
        machines.resize(std::max(machines.size(), best + 1));
        machines[best].push_back(&source);
        machine_of[index] = best;
    }
    return machine_of;
}

} // namespace kneepoint::jtl
