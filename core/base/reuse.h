#pragma once

#include <QtGlobal>

#include <utility>
#include <vector>

namespace kneepoint {

/// The buffers of one thread's `QString`s or `QByteArray`s that are no longer needed, up to a few megabytes.
template <typename Text>
class SpareTexts {
public:
    /// An empty text, with room if there is a spare one.
    static Text take() {
        SpareTexts& own = of_this_thread();
        if (own.texts_.empty()) {
            return {};
        }
        Text text = std::move(own.texts_.back());
        own.texts_.pop_back();
        own.held_ -= text.capacity();
        return text;
    }

    /// Keeps its buffer, unless another text shares that.
    static void give(Text text) {
        constexpr qsizetype most_held = 2 << 20;
        if (SpareTexts& own = of_this_thread();
            text.isDetached() && own.held_ + text.capacity() <= most_held) {
            text.resize(0);
            own.held_ += text.capacity();
            own.texts_.push_back(std::move(text));
        }
    }

private:
    static SpareTexts& of_this_thread() {
        static thread_local SpareTexts spares;
        return spares;
    }

    std::vector<Text> texts_;
    qsizetype held_ = 0;
};

/// The last few results of a function that is slow, or that takes a lock. Give each thread its own.
template <typename Key, typename Result>
class Memo {
public:
    /// Valid until the next call.
    const Result& get(const auto& key, const auto& make) {
        constexpr std::size_t most = 16;
        for (const auto& [known, result] : entries_) {
            if (known == key) {
                return result;
            }
        }
        if (entries_.size() == most) {
            entries_.erase(entries_.begin());
        }
        return entries_.emplace_back(Key(key), make()).second;
    }

private:
    std::vector<std::pair<Key, Result>> entries_;
};

} // namespace kneepoint
