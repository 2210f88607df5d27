#pragma once

#include <QByteArray>
#include <QList>

#include <bitset>
#include <optional>
#include <string_view>

namespace kneepoint {

/// The stored parts of a response. By default a response is only counted and discarded.
struct Response {
    static constexpr qsizetype body_limit = 16 << 20;
    static constexpr qsizetype example_limit = 64 << 10;

    enum class Keep { Nothing, Headers, All };

    Keep keep = Keep::All;
    /// A response with a status of 400 or more is kept as an example whatever `keep` says, unless its
    /// status's bit is set here.
    const std::bitset<1000>* known_failures = nullptr;

    QByteArray status_line;
    QList<std::pair<QByteArray, QByteArray>> headers;
    /// Truncated if the body is larger than the limit.
    QByteArray body;
    qint64 body_size = 0;

    /// Starts a response, and discards any interim one. Returns false if no part of it is to be kept.
    bool begin(int status);
    void clear();
    void add_header(std::string_view name, std::string_view value);
    void add_body(std::string_view bytes);

    /// The first header with that name, ignoring case.
    std::optional<QByteArray> header(QByteArrayView name) const;
    /// The body with gzip or deflate decoded. Nothing if it is truncated, damaged or in another encoding.
    std::optional<QByteArray> decoded_body() const;

    qsizetype room = 0;
};

} // namespace kneepoint
