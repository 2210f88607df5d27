#pragma once

#include <QByteArray>
#include <QList>

#include <string_view>

namespace kneepoint {

/// The parts of an answer that are otherwise counted and discarded.
struct AnswerCopy {
    static constexpr qsizetype body_limit = 256 << 10;

    QByteArray status_line;
    QList<std::pair<QByteArray, QByteArray>> headers;
    /// The first `body_limit` bytes.
    QByteArray body;
    qint64 body_size = 0;

    /// Forgets an interim answer.
    void begin(const QByteArray& line) { *this = {line}; }

    void add_header(std::string_view name, std::string_view value) {
        headers.emplace_back(QByteArray(name.data(), std::ssize(name)),
                             QByteArray(value.data(), std::ssize(value)));
    }

    void add_body(std::string_view bytes) {
        body.append(bytes.data(), std::min<qsizetype>(std::ssize(bytes), body_limit - body.size()));
        body_size += std::ssize(bytes);
    }
};

} // namespace kneepoint
