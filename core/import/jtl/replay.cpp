#include "core/import/jtl/replay.h"

namespace kneepoint::jtl {
namespace {

using std::chrono::milliseconds;

/// A slice includes its end, but a timestamp stands for the millisecond after it. Hence the extra nanosecond.
Nanos time_of(std::int64_t run_ms) {
    return milliseconds(run_ms) + Nanos(1);
}

/// JMeter's Latency runs to the first byte, and includes its Connect, which includes TLS.
VuTimes times_of(const Record& record) {
    const milliseconds elapsed(record.elapsed_ms);
    const milliseconds connect(record.connect_ms);
    const milliseconds first_byte =
        record.first_byte_ms > 0 ? std::max(connect, milliseconds(record.first_byte_ms)) : elapsed;
    return {.connect = connect, .wait = first_byte - connect, .receive = elapsed - first_byte};
}

void record_row(Recorder& recorder, const Record& record, Nanos start, std::size_t step, bool counts_steps) {
    if (record.outcome == Record::Outcome::Dropped) {
        recorder.drop(start, static_cast<Drop>(record.reason), 1);
        return;
    }
    const auto failure = record.outcome == Record::Outcome::Failed
                             ? std::optional(static_cast<Cause>(record.reason))
                             : std::nullopt;
    const milliseconds elapsed(record.elapsed_ms);
    recorder.start(start);
    recorder.end(start, start + elapsed, failure, times_of(record));
    // Record steps by whole seconds, so that only one slice in four holds their many histograms.
    const Nanos end_second = std::chrono::ceil<std::chrono::seconds>(start + elapsed);
    recorder.note_traffic(step, end_second, record.status, {record.bytes_in, record.bytes_out});
    if (counts_steps) {
        const Nanos start_second = std::chrono::ceil<std::chrono::seconds>(start);
        recorder.begin_step(step, start_second);
        recorder.end_step(step, end_second, failure, elapsed, start_second);
    }
}

} // namespace

Result<> replay(Spool& spool, const Selection& selection, const Timeline& timeline, Collector& collector,
                const std::function<Result<>(double until_s)>& drain, const Progress& progress) {
    const std::int64_t steps = std::ssize(selection.names_and_rows);
    // Balance memory against commits: each step has histograms in each second of a batch, and each batch
    // costs the run file a commit.
    const Nanos batch_length = std::chrono::seconds(2000 / (steps + 12));
    Recorder recorder(0);
    Nanos batch_start{};
    const auto take = [&](const Record& record) -> Result<> {
        const std::optional<std::size_t> step = selection.step_of[record.label];
        if (!step) {
            return {};
        }
        const Nanos start = time_of(timeline.run_ms(record.time_ms));
        record_row(recorder, record, start, *step, steps > 1);
        if (start < batch_start + batch_length) {
            return {};
        }
        batch_start = start;
        collector.add(recorder.take(start, start));
        return drain(to_seconds(start));
    };
    return spool.each(take, progress).map([&] {
        const Nanos end = time_of(timeline.length_ms());
        Batch last = recorder.take(end, end);
        last.last = true;
        collector.add(last);
    });
}

} // namespace kneepoint::jtl
