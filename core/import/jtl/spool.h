#pragma once

#include "core/import/jtl/progress.h"

#include <QTemporaryFile>

#include <span>
#include <vector>

namespace kneepoint::jtl {

/// A sample without its texts.
struct Record {
    enum class Outcome : std::uint8_t { Ok, Failed, Dropped };

    /// The timestamp as written; after sorting, the sample's start.
    std::int64_t time_ms;
    std::uint32_t elapsed_ms;
    std::uint32_t first_byte_ms;
    std::uint32_t connect_ms;
    std::uint32_t thread;
    std::uint32_t threads;
    /// As `Machines` numbers it.
    std::uint16_t source;
    std::uint16_t label;
    Outcome outcome : 2;
    /// A `Cause` or a `Drop`.
    std::uint16_t reason : 14;
    std::uint32_t bytes_in;
    std::uint32_t bytes_out;
    /// 0 where the response code is no HTTP status.
    std::uint16_t status;
};

/// An external merge sort, for any number of records in fixed memory: sorted blocks go to a temporary file,
/// and are merged as they are read. Rows need sorting because JMeter writes each when its sample ends, and
/// people sort and join the files.
class Spool {
public:
    Result<> add(const Record& record);
    /// Call once, after the last `add`. `adjust` sets each record's time first.
    Result<> sort(const std::function<void(Record&)>& adjust, const Progress& progress);
    /// Calls `take` for each record in time order, until it fails.
    Result<> each(const std::function<Result<>(const Record&)>& take, const Progress& progress);

    std::int64_t size() const { return stored_ + std::ssize(last_block_); }

private:
    Result<> write(std::int64_t first, std::span<const Record> records);
    Result<> read(std::int64_t first, std::span<Record> records);

    QTemporaryFile file_;
    std::int64_t stored_ = 0;
    /// Stays in memory, so a small import needs no file.
    std::vector<Record> last_block_;
};

} // namespace kneepoint::jtl
