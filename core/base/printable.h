#pragma once

#include <QRegularExpression>
#include <QString>

namespace kneepoint {

/// Replaces each control character with `mark`, so that the text cannot control a terminal or hide part of
/// itself.
inline QString printable(QString text, QChar mark = '?') {
    static const QRegularExpression control("\\p{C}");
    return text.replace(control, QString(mark));
}

} // namespace kneepoint
