#pragma once

#include <QWidget>

namespace kneepoint {

/// A widget that spends no time on changes while it is hidden.
class Page : public QWidget {
public:
    /// Refreshes now, or else when it is next shown.
    void invalidate() {
        is_stale_ = !isVisible();
        if (!is_stale_) {
            refresh();
        }
    }

protected:
    virtual void refresh() = 0;

    void showEvent(QShowEvent* /*event*/) override {
        if (std::exchange(is_stale_, false)) {
            refresh();
        }
    }

private:
    bool is_stale_ = true;
};

} // namespace kneepoint
