#include "core/run/run_storage.h"

namespace kneepoint {

bool RunStorage::is_due(const RunInfo& info) const {
    return info.observed_s >= std::floor(stored_until_s_) + 1;
}

void RunStorage::store(Collector& collector, const RunInfo& info, const SharedReport& report) {
    stored_until_s_ = info.observed_s;
    if (!writer_) {
        collector.take_changed();
        return;
    }
    if (const auto committed =
            writer_->commit(collector, info, report ? headline_to_store(*report) : QString());
        !committed) {
        failure_ = committed.error();
        writer_.reset();
    }
}

void RunStorage::change_plan(const Plan& plan) {
    if (writer_) {
        writer_->change_plan(plan);
    }
}

} // namespace kneepoint
