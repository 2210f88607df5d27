#pragma once

#include "core/analysis/analysis.h"
#include "core/report/event_wording.h"
#include "core/report/model_descriptions.h"
#include "core/report/threshold_wording.h"
#include "core/report/wording.h"

#include <memory>

namespace kneepoint {

/// A run with its analysis and its verdict in words: one result for every view.
struct Report : Analysis {
    Run run;
    /// In the user's locale.
    Wording wording;
};

using SharedReport = std::shared_ptr<const Report>;

SharedReport analyse(Run run);

/// The headline for the run file, which must not depend on the user's locale.
QString headline_to_store(const Report& report);

/// The run's models, for other profiles. An error says why it has none.
Result<Predictor> predictor_of(const Report& report);

} // namespace kneepoint
