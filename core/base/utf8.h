#pragma once

#include <QStringConverter>

#include <string>
#include <string_view>

namespace kneepoint {

// These add to a text that is used again and again, so that converting allocates nothing.

inline std::string_view view_of(QByteArrayView bytes) {
    return {bytes.data(), static_cast<std::size_t>(bytes.size())};
}

inline void append_utf8(std::string& bytes, QStringView text) {
    QStringEncoder encoder(QStringEncoder::Utf8, QStringEncoder::Flag::Stateless);
    const std::size_t start = bytes.size();
    bytes.resize(start + encoder.requiredSpace(text.size()));
    bytes.resize(encoder.appendToBuffer(bytes.data() + start, text) - bytes.data());
}

inline void append_utf16(QString& text, QByteArrayView bytes) {
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flags(QStringDecoder::Flag::Stateless) |
                                                     QStringDecoder::Flag::ConvertInitialBom);
    const qsizetype start = text.size();
    text.resize(start + decoder.requiredSpace(bytes.size()));
    const QChar* end = decoder.appendToBuffer(text.data() + start, bytes);
    text.resize(end - text.constData());
}

/// Unlike `QString::fromUtf8`, it keeps a first character that looks like a byte order mark.
inline QString text_from(QByteArrayView bytes) {
    QString text;
    append_utf16(text, bytes);
    return text;
}

/// Replaces what `buffer` held.
inline std::string_view as_utf8(QStringView text, std::string& buffer) {
    buffer.clear();
    append_utf8(buffer, text);
    return buffer;
}

} // namespace kneepoint
