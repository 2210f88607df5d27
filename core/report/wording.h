#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/verdict.h"

namespace kneepoint {

/// The verdict as people read it, the same in the window, the terminal and exported charts.
struct Wording {
    /// "Breaks at 399 VU/s (396–402)"
    QString headline;
    /// Whole sentences: how it fails, the headroom, and what to try next.
    QString detail;

    QString whole() const { return (headline + ". " + detail).trimmed(); }
};

/// `cause` is what the monitors showed. Without `with_next_run`, the detail does not say what to try where
/// the breaking point was not reached.
Wording word_verdict(const Run& run, const Verdict& verdict, const QString& cause, bool with_next_run = true);
Wording word_verdict(const Run& run, const Analysis& analysis);

} // namespace kneepoint
