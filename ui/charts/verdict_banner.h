#pragma once

#include "ui/charts/scene.h"

#include <QFrame>

class QLabel;

namespace kneepoint {

/// The verdict as a sentence, with the headline figures beside it.
class VerdictBanner : public QFrame {
public:
    /// `name` is the prefix of its labels' object names.
    /// `size` is the look of its headline and its figures.
    explicit VerdictBanner(const QString& name = {}, const char* size = "headline");
    /// `role` is one of the style sheet's looks for a frame.
    void show_words(const Wording& wording, const std::vector<Figure>& figures, const char* role);

private:
    void resizeEvent(QResizeEvent* event) override;

    static constexpr std::size_t max_figures = 4;

    QLabel* headline_;
    QLabel* detail_;
    std::array<QLabel*, max_figures> values_{};
    std::array<QLabel*, max_figures> captions_{};
};

} // namespace kneepoint
