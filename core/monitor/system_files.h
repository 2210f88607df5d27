#pragma once

#include <QFile>

#include <cmath>

namespace kneepoint {

/// A file of `/proc` or `/sys`, whose size is not known beforehand. Empty if it cannot be read.
inline QByteArray read_system_file(const QString& path) {
    constexpr qint64 largest = 1 << 20;
    QFile file(path);
    QByteArray all;
    for (bool has_more = file.open(QIODevice::ReadOnly | QIODevice::Unbuffered);
         has_more && all.size() < largest;) {
        const QByteArray piece = file.read(4096);
        all += piece;
        has_more = piece.size() == 4096;
    }
    return all;
}

/// The word that follows `key` at the start of a line.
inline QByteArray word_after(const QByteArray& text, const QByteArray& key) {
    const qsizetype place = ('\n' + text).indexOf('\n' + key);
    return place < 0 ? QByteArray()
                     : text.mid(place + key.size()).split('\n').first().simplified().split(' ').first();
}

/// NaN for a word such as `max`.
inline double number_in(const QByteArray& word) {
    bool is_number = false;
    const double number = word.trimmed().toDouble(&is_number);
    return is_number ? number : NAN;
}

} // namespace kneepoint
