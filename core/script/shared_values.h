#pragma once

#include "core/base/value.h"

#include <QHash>

#include <mutex>

namespace kneepoint {

/// What scripts `share` with all VUs of one machine.
class SharedValues {
public:
    static constexpr qsizetype max_names = 10'000;

    /// Returns false, and keeps nothing, if there would be more than `max_names`.
    bool put(const QString& name, const Value& value) {
        const std::scoped_lock lock(mutex_);
        const bool has_room = values_.size() < max_names || values_.contains(name);
        if (has_room) {
            values_.insert(name, value);
        }
        return has_room;
    }

    /// Null until it is shared.
    Value get(const QString& name) const {
        const std::scoped_lock lock(mutex_);
        return values_.value(name);
    }

private:
    mutable std::mutex mutex_;
    QHash<QString, Value> values_;
};

} // namespace kneepoint
