#pragma once

#include "core/analysis/verdict.h"

namespace kneepoint {

/// The verdict as people read it, the same in the window, the terminal and exported charts.
struct Wording {
    /// "Breaks at 399 VU/s (396–402)"
    QString headline;
    /// Whole sentences: how it fails, the headroom, and what to try next.
    QString detail;
};

Wording word_verdict(const Run& run, const Verdict& verdict);

/// The cause and the cure.
QString explain(const GeneratorLimit& limit);

} // namespace kneepoint
