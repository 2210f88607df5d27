#pragma once

#include "core/report/answers.h"

#include <QFrame>

class QLabel;

namespace kneepoint {

class AnswerCard : public QFrame {
public:
    explicit AnswerCard(const char* name);

    void show_answer(const Answer& answer);

private:
    QLabel* question_;
    QLabel* value_;
    QLabel* aside_;
    QLabel* sentence_;
};

} // namespace kneepoint
