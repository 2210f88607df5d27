#include "core/cluster/parcels.h"

#include "core/cluster/bundle.h"

namespace kneepoint::cluster {

qsizetype parcel_size_for(qsizetype max_payload) {
    // Room for the seal and the parcel's number.
    constexpr qsizetype envelope = 256;
    return std::clamp<qsizetype>(max_payload - envelope, 1, 512 << 10);
}

void ParcelSender::add(const QByteArray& message, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    for (qsizetype from = 0; from < message.size(); from += parcel_size_) {
        unconfirmed_.push_back(
            {added_++, message.mid(from, parcel_size_), from + parcel_size_ >= message.size()});
    }
    send_more(now);
}

void ParcelSender::confirm(std::int64_t count, Clock::time_point now) {
    const std::scoped_lock lock(mutex_);
    for (; !unconfirmed_.empty() && unconfirmed_.front().number < count; unconfirmed_.pop_front()) {
        under_way_ -= under_way_ > 0 ? 1 : 0;
        waiting_since_ = now;
        resends_ = 0;
    }
    // The wait grows, so that copies do not choke a link that is merely slow.
    if (under_way_ > 0 && now - waiting_since_ > std::chrono::seconds(std::min(1 + resends_, 3))) {
        under_way_ = 0;
        ++resends_;
    }
    send_more(now);
}

std::size_t ParcelSender::unconfirmed() const {
    const std::scoped_lock lock(mutex_);
    return unconfirmed_.size();
}

void ParcelSender::send_more(Clock::time_point now) {
    constexpr qsizetype most_bytes_under_way = 4 << 20;
    if (under_way_ == 0) {
        waiting_since_ = now;
    }
    while (under_way_ < std::min<std::size_t>(unconfirmed_.size(), most_bytes_under_way / parcel_size_)) {
        send_(unconfirmed_[under_way_++]);
    }
}

std::optional<QByteArray> ParcelReceiver::take(const Parcel& parcel) {
    if (parcel.number != count_ || message_.size() + parcel.bytes.size() > 2 * largest_bundle) {
        return std::nullopt;
    }
    ++count_;
    message_ += parcel.bytes;
    return parcel.ends_message ? std::optional(std::exchange(message_, {})) : std::nullopt;
}

} // namespace kneepoint::cluster
