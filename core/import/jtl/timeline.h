#pragma once

#include <cstdint>
#include <vector>

namespace kneepoint::jtl {

/// Turns the file's times into the run's, which begin with the first sample and skip the long pauses between
/// appended runs.
class Timeline {
public:
    /// What is kept of a pause, so that the runs stay apart in charts.
    static constexpr std::int64_t kept_pause_ms = 10'000;

    struct Stretch {
        std::int64_t file_ms = 0;
        std::int64_t run_ms = 0;
    };

    /// A time with no sample under way, in the run's time.
    struct Silence {
        std::int64_t from_ms = 0;
        std::int64_t length_ms = 0;
    };

    /// Samples must come in order of their start. `threads` is 0 where the file does not count them.
    void add(std::int64_t start_ms, std::int64_t end_ms, std::int64_t threads);
    /// Converts the start of a sample that was added to the run's time.
    std::int64_t run_ms(std::int64_t file_ms) const;

    /// One for each run in the file.
    const std::vector<Stretch>& stretches() const { return stretches_; }
    /// The time until the last response.
    std::int64_t length_ms() const { return run_ms(end_ms_); }
    double length_s() const { return static_cast<double>(length_ms()) / 1000; }
    std::int64_t skipped_ms() const { return end_ms_ - stretches_.front().file_ms - length_ms(); }
    /// The longest silence that was not cut out.
    Silence longest_silence() const { return longest_silence_; }

private:
    /// What the latest stretch has held so far.
    struct Activity {
        std::int64_t longest_silence_ms = 0;
        std::int64_t most_threads = 0;
        std::int64_t last_threads = 0;
    };

    bool separates_runs(std::int64_t silence_ms, std::int64_t threads_after) const;

    Activity activity_;
    std::vector<Stretch> stretches_;
    std::int64_t end_ms_ = 0;
    Silence longest_silence_;
};

} // namespace kneepoint::jtl
