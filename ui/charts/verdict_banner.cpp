#include "ui/charts/verdict_banner.h"

#include "ui/kit/widgets.h"

namespace kneepoint {

VerdictBanner::VerdictBanner(const QString& name, const char* size)
    : headline_(make_paragraph({}, size)), detail_(make_paragraph()), more_(make_link("more_detail", {})) {
    more_->setCheckable(true);
    connect(more_, &QPushButton::toggled, this, &VerdictBanner::show_detail);
    headline_->setObjectName(name + "headline");
    detail_->setObjectName(name + "detail");
    QBoxLayout* content = row({{column({headline_, detail_}, 3), 1}, more_}, 12);
    more_->hide();
    for (std::size_t i = 0; i < max_figures; ++i) {
        values_.at(i) = make_label({}, size);
        captions_.at(i) = make_label({}, "caption");
        for (QLabel* label : {values_.at(i), captions_.at(i)}) {
            label->setAlignment(Qt::AlignRight);
        }
        content->addLayout(column({Spacer(), values_.at(i), 1, captions_.at(i), Spacer()}, 0));
    }
    content->setContentsMargins(14, 6, 16, 6);
    setLayout(content);
}

void VerdictBanner::show_words(const Wording& wording, const std::vector<Figure>& figures, const char* role) {
    set_role(*this, role);
    show_text(*headline_, wording.headline);
    whole_detail_ = wording.detail;
    for (std::size_t i = 0; i < max_figures; ++i) {
        show_text(*values_.at(i), i < figures.size() ? figures[i].value : QString());
        show_text(*captions_.at(i), i < figures.size() ? figures[i].caption : QString());
        for (QLabel* label : {values_.at(i), captions_.at(i)}) {
            label->ensurePolished();
            // A minimum width keeps small figures from shifting as they change, and large ones from being
            // clipped.
            label->setMinimumWidth(std::max(72, label->fontMetrics().horizontalAdvance(label->text()) + 10));
        }
    }
    show_detail();
}

void VerdictBanner::keep_short(bool is_short) {
    is_short_ = is_short;
    show_detail();
}

void VerdictBanner::show_detail() {
    constexpr qsizetype two_lines = 160;
    const qsizetype end = std::max(whole_detail_.lastIndexOf(". ", two_lines), whole_detail_.indexOf(". "));
    const bool has_more = is_short_ && whole_detail_.size() > two_lines && end > 0;
    detail_->setText(has_more && !more_->isChecked() ? whole_detail_.left(end + 1) : whole_detail_);
    more_->setText(more_->isChecked() ? QObject::tr("Less") : QObject::tr("More…"));
    more_->setVisible(has_more);
    fit_height();
}

void VerdictBanner::fit_height() {
    if (isVisible()) {
        for (QLayout* inner : findChildren<QLayout*>()) {
            inner->invalidate();
        }
        setFixedHeight(layout()->totalHeightForWidth(width()) + 2);
    }
}

} // namespace kneepoint
