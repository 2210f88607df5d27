#pragma once

#include "core/engine/selector.h"
#include "core/engine/try_once.h"

namespace kneepoint {

/// Tries extractors and checks on a response that a trial got, with nothing sent. The response must outlive
/// it.
class ResponsePreview {
public:
    struct Outcome {
        QString text;
        /// Nothing where only a trial can tell.
        std::optional<bool> passes;
    };

    explicit ResponsePreview(const TriedRequest& tried);

    Outcome of(const Extractor& extractor);
    Outcome of(const Expect& expect) const;

private:
    QString shown(const QString& text) const;

    const TriedRequest& tried_;
    Content content_;
};

} // namespace kneepoint
