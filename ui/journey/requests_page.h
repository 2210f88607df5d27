#pragma once

#include "core/engine/try_once.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace kneepoint {

class PlanForm;
class Workspace;

/// The plan's steps and the chosen step's fields, beside the responses to "Try once".
class RequestsPage : public QWidget {
    Q_OBJECT

public:
    explicit RequestsPage(Workspace& workspace);

    /// Shows the error beside its field. False if that field is not on this page.
    bool show_fault(const Error& error);

private:
    void show_responses(const Result<std::vector<TriedRequest>>& responses, NodeId chosen);

    PlanForm* request_form_;
    PlanForm* group_form_;
    QLabel* status_;
    QPlainTextEdit* response_;
};

} // namespace kneepoint
