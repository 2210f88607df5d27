#pragma once

#include "core/import/jtl/sample.h"

#include <map>
#include <string>
#include <vector>

namespace kneepoint::jtl {

/// Tells the machines of a distributed test apart, since each counts only its own threads.
///
/// JMeter names a thread "HOST-GROUP 2-17": thread 17 of group 2, with the host only if it is remote. Hosts
/// and groups both may hold dashes, so a name alone cannot be split. But a machine has one group of each
/// number, so "a-Users 2" and "b-Users 2" at one time are two machines.
class Machines {
public:
    /// Another file's rows follow, as a repeated header shows.
    void begin_file() { ++file_; }
    std::int64_t file() const { return file_; }
    /// Numbers the sample's source: one thread group on one machine.
    std::uint16_t source_of(const Fields& fields);
    void note_sample(std::uint16_t source, std::int64_t from_ms, std::int64_t to_ms);
    /// The machine of each source. Call it after the last sample.
    std::vector<std::size_t> assign() const;

private:
    struct Source {
        /// Empty unless `Hostname` or an address gives it.
        std::string host;
        std::string group_number;
        /// The thread's name, without its numbers.
        std::string name;
        std::int64_t file = 0;
        std::int64_t from_ms = INT64_MAX;
        std::int64_t to_ms = 0;

        bool is_rival_of(const Source& other) const;
    };

    std::vector<Source> sources_{1};
    std::map<std::tuple<std::string, std::string, std::string, std::int64_t>, std::uint16_t> numbers_;
    std::int64_t file_ = 0;
};

} // namespace kneepoint::jtl
