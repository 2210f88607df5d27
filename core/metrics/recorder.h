#pragma once

#include "core/metrics/interval.h"

namespace kneepoint {

/// One failure, kept so that a person can see why. It holds no secret.
struct Example {
    static constexpr int max_of_a_kind = 2;

    std::size_t step = 0;
    Cause cause = Cause::Check;
    double time_s = 0;
    QString reason;
    /// The status line, the headers and the start of the body. Empty if there was no response.
    QString response;
};

/// What one source adds to the intervals since its last batch.
struct Batch {
    int source = 0;
    /// Counts from 0 for each source, so that a batch that arrives twice counts once.
    std::int64_t sequence = 0;
    Intervals additions;
    /// Everything that the source saw up to this time is in this batch or an earlier one.
    Nanos reported_until{};
    /// The source will add nothing more to slices before this one.
    std::int64_t sealed_before = 0;
    bool last = false;
    std::vector<Example> examples;
};

/// Where one VU's time went, over all its steps.
struct VuTimes {
    Nanos connect{};
    Nanos tls{};
    /// From writing a request to the first byte of its response.
    Nanos wait{};
    Nanos receive{};
    /// Think times and the time spent in checks, which are not part of the latency.
    Nanos think{};
};

/// Records one source's events, by the counting rules: `planned = sent + dropped`, `sent = ok + failed` once
/// all have ended, and each outcome counts under both its planned and its completion time.
class Recorder {
public:
    explicit Recorder(int source) : source_(source) {}
    Q_DISABLE_COPY_MOVE(Recorder)

    // Pass a VU's `scenario` to all of `start`, `end` and `withdraw`, or to none of them.
    void start(Nanos planned, std::optional<std::size_t> scenario = {});
    void end(Nanos planned, Nanos now, std::optional<Cause> failure, const VuTimes& times,
             std::optional<std::size_t> scenario = {});
    /// Turns a started VU into a dropped one, when the generator cannot send it after all.
    /// With no reason, the VU was never planned.
    void withdraw(Nanos planned, std::optional<Drop> reason, std::optional<std::size_t> scenario = {});
    void drop(Nanos planned, Drop reason, std::int64_t count);

    // Only for a plan that `counts_steps`. A step that has begun is either ended or withdrawn.
    void begin_step(std::size_t step, Nanos began);
    /// `began` is as given to `begin_step`, and is needed only where it is not `now - latency`.
    void end_step(std::size_t step, Nanos now, std::optional<Cause> failure, Nanos latency,
                  std::optional<Nanos> began = {});
    void withdraw_step(std::size_t step, Nanos began);

    // The same for a block that is no scenario.
    void begin_block(std::size_t block, Nanos began) { ++grown_to(at(began).blocks, block).started; }
    void end_block(std::size_t block, Nanos began, Nanos now, std::optional<Cause> failure, Nanos latency);
    /// For passes that end as they begin.
    void count_block(std::size_t block, Nanos now, Nanos length, std::int64_t count);
    void withdraw_block(std::size_t block, Nanos began) { ++grown_to(at(began).blocks, block).withdrawn; }

    /// Records one request's status and bytes. The status is 0 if no complete response arrived.
    void note_traffic(std::size_t step, Nanos now, int status, ByteCounts bytes);
    /// `header` is the value of `Server-Timing`.
    void note_server_timing(std::size_t step, Nanos now, std::string_view header);
    /// `began` is the step's. A failed stream gives the time that it had taken by then.
    void note_figure(std::size_t step, StepFigure figure, Nanos began, std::optional<Cause> failure,
                     Nanos time) {
        grown_to(grown_to(at(began).traffic, step).figures, static_cast<std::size_t>(figure))
            .record(failure, Histogram::Binned(time));
    }
    void count(std::size_t step, StepCount which, Nanos now, std::int64_t number) {
        grown_to(grown_to(at(now).traffic, step).counts, static_cast<std::size_t>(which)) += number;
    }
    void note_held_up(Nanos now) { ++at(now).held_up; }
    /// Spreads a stall over the slices that it covers, none of which may be before the last `take`.
    void note_stall(Nanos from, Nanos to);
    void connected(Nanos now, Nanos handshake) { at(now).connect_time.record(handshake); }
    void secured(Nanos now, Nanos handshake) { at(now).tls_time.record(handshake); }
    void add_example(Example example) { examples_.push_back(std::move(example)); }
    void resent(Nanos now) { ++at(now).resent; }
    void retried(Nanos now) { ++at(now).retried; }
    /// Records `lateness` in the slice that contains the time `slot`.
    void note_lateness(Nanos slot, Nanos lateness) { at(slot).lateness.record(lateness); }
    /// Spreads the thread's time over the slices from `from` to `to`. `connections` is recorded in the slices
    /// that end by `to`, and with `last` also in the unfinished one.
    void note_health(Nanos from, Nanos to, WorkerTime used, std::int64_t connections, bool last);

    /// Returns what was recorded since the last call. All VUs planned before `next_planned` must have
    /// started.
    Batch take(Nanos now, Nanos next_planned);

private:
    struct Slot {
        std::int64_t slice = -1;
        Interval* interval = nullptr;
        std::int64_t* unended = nullptr;
    };

    Slot& slot_at(Nanos time);
    Interval& at(Nanos time) { return *slot_at(time).interval; }

    int source_;
    std::int64_t sequence_ = 0;
    Intervals additions_;
    std::vector<Example> examples_;
    /// The number of VUs in flight, by planned slice.
    std::map<std::int64_t, std::int64_t> unended_;
    /// A cache of recent slices' entries in both maps, indexed by the slice's low bits.
    std::array<Slot, 8> slots_;
};

} // namespace kneepoint
