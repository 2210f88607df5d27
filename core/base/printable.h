#pragma once

#include <QRegularExpression>
#include <QString>

namespace kneepoint {

/// Replaces each control character with `mark`, so that the text cannot control a terminal or hide part of
/// itself.
inline QString printable(const QString& text, QChar mark = '?') {
    static const QRegularExpression control("\\p{C}");
    // Re-encoding replaces half a surrogate pair, with which the pattern would match nowhere.
    return QString::fromUtf8(text.toUtf8()).replace(control, QString(mark));
}

} // namespace kneepoint
