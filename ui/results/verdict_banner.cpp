#include "ui/results/verdict_banner.h"

#include "ui/kit/widgets.h"

namespace kneepoint {

VerdictBanner::VerdictBanner(const QString& name)
    : headline_(make_paragraph({}, "headline")), detail_(make_paragraph()) {
    headline_->setObjectName(name + "headline");
    detail_->setObjectName(name + "detail");
    QBoxLayout* content = row({{column({headline_, detail_}, 3), 1}}, 12);
    for (std::size_t i = 0; i < max_figures; ++i) {
        values_.at(i) = make_label({}, "headline");
        captions_.at(i) = make_label({}, "caption");
        for (QLabel* label : {values_.at(i), captions_.at(i)}) {
            label->setAlignment(Qt::AlignRight);
        }
        content->addLayout(column({Spacer(), values_.at(i), 3, captions_.at(i), Spacer()}, 0));
    }
    content->setContentsMargins(14, 8, 16, 8);
    setLayout(content);
}

void VerdictBanner::show_scene(const Scene& scene) {
    const char* role = "card";
    if (scene.report) {
        const Verdict& verdict = scene.report->verdict;
        const bool failed = scene.report->run.totals.completed_here.failures.total_judged() > 0;
        const bool kept_up = verdict.kind == Verdict::Kind::NotReached && !verdict.trouble_rate &&
                             !verdict.generator_limit && !failed && verdict.stalls.empty() &&
                             !verdict.earlier;
        role = all_passed(scene.report->thresholds) == false ? "warning"
               : kept_up                                     ? (verdict.provisional ? "card" : "good")
               : verdict.kind == Verdict::Kind::TooLittleData && !failed ? "card"
                                                                         : "warning";
    }
    show_words(scene.wording, scene.figures, role);
}

void VerdictBanner::show_words(const Wording& wording, const std::vector<Figure>& figures, const char* role) {
    set_role(*this, role);
    headline_->setText(wording.headline);
    detail_->setText(wording.detail);
    for (std::size_t i = 0; i < max_figures; ++i) {
        show_text(*values_.at(i), i < figures.size() ? figures[i].value : QString());
        show_text(*captions_.at(i), i < figures.size() ? figures[i].caption : QString());
        for (QLabel* label : {values_.at(i), captions_.at(i)}) {
            label->ensurePolished();
            // A minimum width keeps small figures from shifting as they change, and large ones from being
            // clipped.
            label->setMinimumWidth(std::max(88, label->fontMetrics().horizontalAdvance(label->text()) + 10));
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
