#include "core/engine/arrivals.h"

#include <deque>

namespace kneepoint {
namespace {

class OpenArrivals final : public Arrivals {
public:
    OpenArrivals(const Profile& profile, Spacing spacing, int seed, Share share)
        : spacing_(spacing), seed_(seed), share_(share) {
        legs_.push_back({Schedule(profile, spacing, seed, share)});
        move_to(0);
    }

    std::int64_t next_user() const override { return taken_; }

    std::int64_t take_next() override {
        move_to(next_ + 1);
        return taken_++;
    }

    std::int64_t skip_through(Nanos time) override {
        const Leg& leg = legs_.front();
        const std::int64_t skipped =
            std::max<std::int64_t>(1, leg.schedule.count_due_by(std::min(time, leg.until)) - next_);
        move_to(next_ + skipped);
        taken_ += skipped;
        return skipped;
    }

    bool is_closed() const override { return false; }
    bool stays(std::int64_t /*user*/, Nanos /*time*/) override { return false; }

    void change(const Profile& profile, Nanos from) override {
        legs_.back().until = from;
        legs_.push_back({Schedule(profile, spacing_, seed_, share_)});
        move_to(next_);
    }

private:
    /// One profile's schedule, in force until the next change. VUs that were due before a change keep their
    /// times, however late they start.
    struct Leg {
        Schedule schedule;
        Nanos until = Nanos::max();
    };

    void move_to(std::int64_t index) {
        for (next_ = index;; legs_.pop_front()) {
            const Leg& leg = legs_.front();
            next_due_ = next_ < leg.schedule.size() ? leg.schedule.due(next_) : Nanos::max();
            if (next_due_ <= leg.until) {
                return;
            }
            next_ = legs_[1].schedule.count_due_by(leg.until);
        }
    }

    Spacing spacing_;
    int seed_;
    Share share_;
    std::deque<Leg> legs_;
    std::int64_t next_ = 0;
    std::int64_t taken_ = 0;
};

} // namespace

std::unique_ptr<Arrivals> make_open_arrivals(const Profile& profile, Spacing spacing, int seed, Share share) {
    return std::make_unique<OpenArrivals>(profile, spacing, seed, share);
}

} // namespace kneepoint
