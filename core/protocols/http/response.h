#pragma once

#include <QByteArray>
#include <QList>

#include <bitset>
#include <optional>
#include <string_view>

namespace kneepoint {

/// The parts of an answer that are otherwise counted and discarded.
struct Response {
    static constexpr qsizetype body_limit = 16 << 20;
    static constexpr qsizetype example_limit = 64 << 10;

    enum class Keep { Nothing, Headers, All };

    Keep keep = Keep::All;
    /// An answer of 400 or more is kept whatever `keep` says, unless its status is set here.
    const std::bitset<1000>* known_failures = nullptr;

    QByteArray status_line;
    QList<std::pair<QByteArray, QByteArray>> headers;
    /// Its start, where it is larger than the limit.
    QByteArray body;
    qint64 body_size = 0;

    /// Forgets an interim answer. False where no part of this one is wanted.
    bool begin(int status);
    void clear();
    void add_header(std::string_view name, std::string_view value);
    void add_body(std::string_view bytes);

    /// The first of that name, in any letter case.
    std::optional<QByteArray> header(QByteArrayView name) const;
    /// With gzip or deflate undone. Nothing where it is cut off, damaged or in another coding.
    std::optional<QByteArray> decoded_body() const;

    qsizetype room = 0;
};

} // namespace kneepoint
