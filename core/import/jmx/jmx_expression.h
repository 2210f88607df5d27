#pragma once

#include <QStringList>

#include <vector>

namespace kneepoint::jmx {

/// A stretch of JMeter's text: plain, a `${variable}` or a `${__function(with,arguments)}`.
struct Piece {
    enum class Kind { Text, Variable, Function };

    Kind kind = Kind::Text;
    /// The text, or the name.
    QString text;
    /// As written, so they may contain references of their own.
    QStringList arguments;
};

/// As in JMeter, a backslash escapes only within text that has a reference, or within an argument.
std::vector<Piece> pieces_of(const QString& text, bool is_argument = false);

} // namespace kneepoint::jmx
