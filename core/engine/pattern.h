#pragma once

#include <QRegularExpression>

#include <optional>

namespace kneepoint {

/// A regular expression that tells "no match" from "gave up".
class Pattern {
public:
    Pattern() = default;
    explicit Pattern(const QString& expression);

    /// The match is not `isValid` if the search took too many steps or too much memory. Search a text from
    /// its start first, which checks it.
    QRegularExpressionMatch match(const QString& text, qsizetype from = 0) const;
    /// The first group, or the whole match for a pattern with no group.
    QString captured(const QRegularExpressionMatch& match) const {
        return match.captured(std::min(1, compiled_.captureCount()));
    }

private:
    QRegularExpression compiled_;
    QRegularExpression interpreted_;
};

} // namespace kneepoint
