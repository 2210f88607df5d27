#include "ui/results/answer_card.h"

#include "ui/kit/widgets.h"

namespace kneepoint {

AnswerCard::AnswerCard(const char* name)
    : question_(make_line_label("caption")), value_(make_line_label()), aside_(make_label({}, "muted")),
      sentence_(make_paragraph({}, "caption")) {
    setObjectName(name);
    set_role(*this, "card");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    value_->setObjectName("answer_value");
    setLayout(column({question_, row({value_, aside_, Spacer()}), sentence_, Spacer()}, 0));
    layout()->setContentsMargins(14, 6, 10, 6);
}

void AnswerCard::show_answer(const Answer& answer) {
    question_->setText(answer.question);
    // The sign says it too, for those who cannot tell the colours apart.
    value_->setText(answer.value + (answer.tone == Answer::Tone::Good  ? " ✓"
                                    : answer.tone == Answer::Tone::Bad ? " ✗"
                                                                       : ""));
    set_role(*value_, answer.tone == Answer::Tone::Good  ? "good"
                      : answer.tone == Answer::Tone::Bad ? "fault"
                                                         : "");
    aside_->setText(answer.aside);
    sentence_->setText(answer.sentence);
    setAccessibleName(QStringList{answer.question + ':', answer.value, answer.aside, answer.sentence}
                          .join(' ')
                          .simplified());
    setToolTip(as_html(accessibleName()));
}

} // namespace kneepoint
