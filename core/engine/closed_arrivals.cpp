#include "core/engine/arrivals.h"

#include <set>

namespace kneepoint {
namespace {

class ClosedArrivals final : public Arrivals {
public:
    ClosedArrivals(const Profile& profile, Share share) : share_(share) { follow(profile); }

    std::int64_t next_user() const override { return left_.empty() ? newcomer_ : *left_.begin(); }

    std::int64_t take_next() override {
        const std::int64_t user = left_.empty() ? newcomer_++ : left_.extract(left_.begin()).value();
        since_ = next_due_;
        find_next();
        return user;
    }

    /// The closed model drops no users: a late one just starts late.
    std::int64_t skip_through(Nanos /*time*/) override { return 0; }
    bool is_closed() const override { return true; }

    Nanos rise_time() const override {
        const std::vector<Point>& points = profile_.points();
        const double level = level_of(next_user());
        // The due time is rounded to the nanosecond, so it may lie just past its point.
        const auto from =
            std::ranges::lower_bound(points, to_seconds(next_due_ - Nanos(1)), {}, &Point::time_s);
        const auto top =
            std::ranges::find_if(from, points.end(), [&](const Point& each) { return each.level >= level; });
        if (top == points.end()) {
            return Nanos::max();
        }
        const Point foot = top == points.begin() ? Point{top->time_s, 0} : *std::prev(top);
        return top->level - foot.level > 1 ? from_seconds(top->time_s - foot.time_s) : Nanos::max();
    }

    bool stays(std::int64_t user, Nanos time) override {
        if (profile_.level_at(to_seconds(time)) >= level_of(user)) {
            return true;
        }
        left_.insert(user);
        if (*left_.begin() == user) {
            since_ = std::max(since_, time + Nanos(1));
            find_next();
        }
        return false;
    }

    void change(const Profile& profile, Nanos from) override {
        since_ = std::max(since_, std::min(next_due_, from));
        follow(profile);
    }

private:
    double level_of(std::int64_t user) const {
        return static_cast<double>(user * share_.stride + share_.offset) + 0.5;
    }

    void follow(const Profile& profile) {
        profile_ = profile;
        const std::vector<Point>& points = profile_.points();
        peak_from_.assign(points.size() + 1, 0);
        for (std::size_t i = points.size(); i-- > 0;) {
            peak_from_[i] = std::max(peak_from_[i + 1], points[i].level);
        }
        find_next();
    }

    /// Sets `next_due_`. The next user to arrive is always the absent one with the lowest number.
    void find_next() {
        const double level = level_of(next_user());
        const double since_s = to_seconds(since_);
        const std::size_t ahead = std::ranges::lower_bound(profile_.points(), since_s, {}, &Point::time_s) -
                                  profile_.points().begin();
        const bool may_come = std::max(peak_from_[ahead], profile_.level_at(since_s)) >= level;
        const auto time_s = may_come ? profile_.first_time_at_least(level, since_s) : std::nullopt;
        next_due_ = time_s ? std::max(since_, from_seconds(*time_s)) : Nanos::max();
    }

    Share share_;
    Profile profile_;
    /// For each point, the highest level from there on.
    std::vector<double> peak_from_;
    std::set<std::int64_t> left_;
    std::int64_t newcomer_ = 0;
    /// No arrival is earlier than this.
    Nanos since_{};
};

} // namespace

std::unique_ptr<Arrivals> make_closed_arrivals(const Profile& profile, Share share) {
    return std::make_unique<ClosedArrivals>(profile, share);
}

} // namespace kneepoint
