#pragma once

#include <QtGlobal>

#include <sched.h>

namespace kneepoint::bench {

/// Keeps this thread, and what it starts meanwhile, on the `index`-th core that it may use.
class OnCore {
public:
    explicit OnCore(int index) {
        sched_getaffinity(0, sizeof allowed_, &allowed_);
        cpu_set_t one{};
        for (int core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
            if (CPU_ISSET(core, &allowed_) && seen++ == index % CPU_COUNT(&allowed_)) {
                CPU_SET(core, &one);
            }
        }
        sched_setaffinity(0, sizeof one, &one);
    }
    ~OnCore() { sched_setaffinity(0, sizeof allowed_, &allowed_); }
    Q_DISABLE_COPY_MOVE(OnCore)

private:
    cpu_set_t allowed_{};
};

} // namespace kneepoint::bench
