#pragma once

#include "ui/charts/scene.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace kneepoint {

/// The verdict as a sentence, with the headline figures beside it.
class VerdictBanner : public QFrame {
public:
    /// `name` is the prefix of its labels' object names.
    /// `size` is the look of its headline and its figures.
    explicit VerdictBanner(const QString& name = {}, const char* size = "headline");
    /// `role` is one of the style sheet's looks for a frame.
    void show_words(const Wording& wording, const std::vector<Figure>& figures, const char* role);

    /// Shows only the first sentences of a long detail, and a link to the rest.
    void keep_short(bool is_short);

private:
    void show_detail();
    /// It sets its own height, so that the layouts around it need not wrap its text at each change.
    bool hasHeightForWidth() const override { return false; }
    void resizeEvent(QResizeEvent* /*event*/) override { fit_height(); }
    void showEvent(QShowEvent* /*event*/) override { fit_height(); }
    void fit_height();

    static constexpr std::size_t max_figures = 4;

    QLabel* headline_;
    QLabel* detail_;
    QPushButton* more_;
    QString whole_detail_;
    bool is_short_ = false;
    std::array<QLabel*, max_figures> values_{};
    std::array<QLabel*, max_figures> captions_{};
};

} // namespace kneepoint
