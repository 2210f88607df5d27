#pragma once

#include <QString>

namespace kneepoint {

/// Replaces with "?" what XML or HTML cannot hold even when escaped: control characters other than white
/// space, non-characters, and halves of surrogate pairs.
inline QString fit_for_markup(QString text) {
    // A regular expression would match nothing in a text with half a pair.
    for (qsizetype i = 0; i < text.size(); ++i) {
        const QChar letter = text.at(i);
        if (letter.isHighSurrogate() && i + 1 < text.size() && text.at(i + 1).isLowSurrogate()) {
            ++i;
        } else if (letter.isSurrogate() || letter.isNonCharacter() ||
                   (letter.category() == QChar::Other_Control && !QStringView(u"\t\n\r").contains(letter))) {
            text[i] = '?';
        }
    }
    return text;
}

} // namespace kneepoint
