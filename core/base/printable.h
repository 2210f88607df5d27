#pragma once

#include <QRegularExpression>
#include <QString>

namespace kneepoint {

/// With `mark` for each control character, so that the text cannot steer a terminal or hide part of itself.
inline QString printable(QString text, QChar mark = '?') {
    static const QRegularExpression control("\\p{C}");
    return text.replace(control, QString(mark));
}

} // namespace kneepoint
