#include "ui/charts/verdict_banner.h"

#include "ui/kit/widgets.h"

namespace kneepoint {

VerdictBanner::VerdictBanner(const QString& name, const char* size)
    : headline_(make_paragraph({}, size)), detail_(make_paragraph()) {
    headline_->setObjectName(name + "headline");
    detail_->setObjectName(name + "detail");
    QBoxLayout* content = row({{column({headline_, detail_}, 3), 1}}, 12);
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
    detail_->setText(wording.detail);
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
    resizeEvent(nullptr);
}

/// A splitter does not ask how tall wrapped text is, and would take the room from the charts.
void VerdictBanner::resizeEvent(QResizeEvent* /*event*/) {
    if (isVisible()) {
        for (QLayout* inner : findChildren<QLayout*>()) {
            inner->invalidate();
        }
        setFixedHeight(layout()->totalHeightForWidth(width()) + 2);
    }
}

} // namespace kneepoint
