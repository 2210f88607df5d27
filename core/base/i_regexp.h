#pragma once

#include <QRegularExpression>

#include <optional>
#include <vector>

namespace kneepoint {

/// A regular expression as in RFC 9485. `^` and `$` are anchors, as the JSONPath compliance suite expects.
class IRegexp {
public:
    enum class Extent { WholeText, Anywhere };

    /// A pattern that is not an I-Regexp matches nothing.
    IRegexp(const QString& pattern, Extent extent);

    /// Takes its work from `steps_left`. Nothing if it gave up.
    std::optional<bool> matches(const QString& text, qint64& steps_left) const;

private:
    /// PCRE does not tell how much work a match took, so the pattern is tried with rising limits.
    std::vector<QRegularExpression> attempts_;
};

} // namespace kneepoint
