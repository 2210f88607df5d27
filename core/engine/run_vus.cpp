#include "core/engine/run_vus.h"

#include "core/engine/vu_driver.h"

namespace kneepoint {
namespace {

class VuList final : VuDriver::Owner {
public:
    VuList(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
           VuObserver& observer)
        : waiting_(vus), stop_(stop), observer_(observer),
          driver_(compiled, 500, {*reactor_, reactor_->now()}, recorder_, *this) {
        driver_.observe(observer);
    }

    bool run() {
        driver_.run(Nanos::zero());
        return is_done() && !has_failed_;
    }

private:
    bool is_done() const { return observer_.has_seen_enough() || (under_way_ == 0 && waiting_.empty()); }

    void vu_ended(const VuEnd& vu) override {
        --under_way_;
        has_failed_ = has_failed_ || !vu.ok;
    }

    std::optional<Nanos> take_turn(Nanos /*now*/) override {
        constexpr int max_at_once = 8;
        for (; !waiting_.empty() && under_way_ < max_at_once && !has_failed_ && !stop_;
             waiting_ = waiting_.subspan(1)) {
            VuStart next = waiting_.front();
            next.planned = driver_.read_clock();
            ++under_way_;
            driver_.start(next);
        }
        const bool is_over = stop_ || ((has_failed_ || is_done()) && (under_way_ > 0 || driver_.wind_down()));
        return is_over ? std::nullopt : std::optional(Nanos::max());
    }

    std::span<const VuStart> waiting_;
    const StopFlag& stop_;
    VuObserver& observer_;
    std::unique_ptr<Reactor> reactor_ = make_reactor();
    Recorder recorder_{0};
    VuDriver driver_;
    int under_way_ = 0;
    bool has_failed_ = false;
};

} // namespace

bool run_vus(const CompiledPlan& compiled, std::span<const VuStart> vus, const StopFlag& stop,
             VuObserver& observer) {
    return VuList(compiled, vus, stop, observer).run();
}

} // namespace kneepoint
