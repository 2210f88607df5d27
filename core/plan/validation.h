#pragma once

#include "core/plan/plan.h"

namespace kneepoint {

/// One reason why a plan cannot run.
struct Diagnostic {
    /// `None` for a setting of the whole plan.
    NodeId node = NodeId::None;
    /// The key within that node or the plan, such as `url` or `tls.cert_file`.
    QString key;
    QString message;
    /// The fault is in the load or on its timeline. It does not stop a trial or an experiment, which bring
    /// their own load.
    bool is_about_load = false;
};

/// Every fault of the plan, so that an editor can mark them all. A draft may have any number.
std::vector<Diagnostic> validate(const Plan& plan);

// Each of these gives the first fault of its kind, with the key's whole path.

Result<> check_plan(const Plan& plan);
/// All but the faults that are about the load.
Result<> check_settings(const Plan& plan);
/// Whether each profile, in its unit, starts a VU and stays within the limits.
Result<> check_load(const Plan& plan);
Result<> check_thresholds(const Plan& plan);

} // namespace kneepoint
