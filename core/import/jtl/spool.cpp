#include "core/import/jtl/spool.h"

#include <QDir>
#include <queue>

namespace kneepoint::jtl {
namespace {

constexpr std::int64_t block_records = 1 << 18;
constexpr std::int64_t buffer_records = 1 << 10;
constexpr std::int64_t record_bytes = sizeof(Record);
static_assert(record_bytes == 48 && block_records % buffer_records == 0);

Result<> outcome_of(bool done, const QFile& file) {
    return done ? Result<>()
                : cannot_run(QObject::tr("Cannot keep a temporary file in %1: %2. Free some space there, or "
                                         "name another folder in TMPDIR.")
                                 .arg(QDir::tempPath(), file.errorString()));
}

/// What is left of one sorted block.
struct Cursor {
    std::int64_t next = 0;
    std::int64_t end = 0;
    std::vector<Record> buffer;
    std::span<const Record> ahead;
};

} // namespace

Result<> Spool::write(std::int64_t first, std::span<const Record> records) {
    const qint64 bytes = std::ssize(records) * record_bytes;
    return outcome_of((file_.isOpen() || file_.open()) && file_.seek(first * record_bytes) &&
                          file_.write(reinterpret_cast<const char*>(records.data()), bytes) == bytes &&
                          file_.flush(),
                      file_);
}

Result<> Spool::read(std::int64_t first, std::span<Record> records) {
    const qint64 bytes = std::ssize(records) * record_bytes;
    return outcome_of(file_.seek(first * record_bytes) &&
                          file_.read(reinterpret_cast<char*>(records.data()), bytes) == bytes,
                      file_);
}

Result<> Spool::add(const Record& record) {
    last_block_.push_back(record);
    if (std::ssize(last_block_) < block_records) {
        return {};
    }
    return write(stored_, last_block_).map([&] {
        stored_ += block_records;
        last_block_.clear();
    });
}

Result<> Spool::sort(const std::function<void(Record&)>& adjust, const Progress& progress) {
    const auto put_in_order = [&](std::vector<Record>& records) {
        std::ranges::for_each(records, adjust);
        std::ranges::stable_sort(records, {}, &Record::time_ms);
    };
    std::vector<Record> block(std::min(stored_, block_records));
    Result<> done;
    for (std::int64_t first = 0; first < stored_ && done; first += block_records) {
        done = read(first, block)
                   .map([&] { put_in_order(block); })
                   .and_then([&] { return write(first, block); })
                   .and_then([&] { return progress.reach(first, size()); });
    }
    return done.map([&] { put_in_order(last_block_); });
}

Result<> Spool::each(const std::function<Result<>(const Record&)>& take, const Progress& progress) {
    std::vector<Cursor> cursors;
    for (std::int64_t first = 0; first < stored_; first += block_records) {
        cursors.push_back({first, first + block_records, std::vector<Record>(buffer_records)});
    }
    cursors.push_back({.ahead = last_block_});

    using Head = std::pair<std::int64_t, std::size_t>;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    Result<> done;
    const auto line_up = [&](std::size_t index) {
        Cursor& cursor = cursors[index];
        if (done && cursor.ahead.empty() && cursor.next < cursor.end) {
            done = read(std::exchange(cursor.next, cursor.next + buffer_records), cursor.buffer);
            cursor.ahead = cursor.buffer;
        }
        if (!cursor.ahead.empty()) {
            heads.emplace(cursor.ahead.front().time_ms, index);
        }
    };
    for (std::size_t index = 0; index < cursors.size(); ++index) {
        line_up(index);
    }
    for (std::int64_t taken = 0; done && !heads.empty();) {
        const std::size_t index = heads.top().second;
        heads.pop();
        // In most files blocks hardly overlap, so read on in one block for as long as it has the earliest
        // record.
        const std::int64_t until_ms = heads.empty() ? INT64_MAX : heads.top().first;
        std::span<const Record>& ahead = cursors[index].ahead;
        for (; done && !ahead.empty() && ahead.front().time_ms <= until_ms; ahead = ahead.subspan(1)) {
            if (auto result = take(ahead.front()); !result) {
                return result;
            }
            if (++taken % (16 * buffer_records) == 0) {
                done = progress.reach(taken, size());
            }
        }
        line_up(index);
    }
    return done;
}

} // namespace kneepoint::jtl
