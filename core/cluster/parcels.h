#pragma once

#include "core/cluster/messages.h"

#include <deque>
#include <functional>
#include <mutex>

/// Carries messages of any size, in order and exactly once, over a broker that may lose or repeat anything.
/// Only the receiver confirms a parcel, so nothing depends on what the broker has stored.
namespace kneepoint::cluster {

/// The most bytes in a parcel, on a broker that takes messages of `max_payload`.
qsizetype parcel_size_for(qsizetype max_payload);

/// Keeps each parcel until it is confirmed. Any thread may call it.
class ParcelSender {
public:
    using Send = std::function<void(const Parcel&)>;

    ParcelSender(qsizetype parcel_size, Send send) : parcel_size_(parcel_size), send_(std::move(send)) {}

    void add(const QByteArray& message, Clock::time_point now = Clock::now());
    /// The receiver has the first `count` parcels. Later ones are sent again if they are overdue.
    void confirm(std::int64_t count, Clock::time_point now = Clock::now());
    std::size_t unconfirmed() const;

private:
    void send_more(Clock::time_point now);

    const qsizetype parcel_size_;
    const Send send_;
    mutable std::mutex mutex_;
    std::deque<Parcel> unconfirmed_;
    std::int64_t added_ = 0;
    /// How many of `unconfirmed_` are on their way.
    std::size_t under_way_ = 0;
    Clock::time_point waiting_since_;
    int resends_ = 0;
};

class ParcelReceiver {
public:
    /// Returns the message that this parcel completes. A parcel out of turn is ignored, and so is one that
    /// would make a message larger than any that is sent.
    std::optional<QByteArray> take(const Parcel& parcel);
    std::int64_t count() const { return count_; }

private:
    QByteArray message_;
    std::int64_t count_ = 0;
};

} // namespace kneepoint::cluster
