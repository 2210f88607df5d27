#pragma once

#include "core/engine/try_once.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPlainTextEdit;

namespace kneepoint {

class Document;
class PlanForm;
class Workspace;

/// A request's parts, beside the answer to "Try once".
class RequestsPage : public QWidget {
    Q_OBJECT

public:
    explicit RequestsPage(Workspace& workspace);

    /// Shows the error beside its field. False if that field is not on this page.
    bool show_fault(const Error& error);

private:
    void add_fields();
    void show_answer(const Result<Answer>& answer);
    void refresh();

    Document& document_;
    QComboBox* chooser_;
    PlanForm* form_;
    QLabel* status_;
    QPlainTextEdit* answer_;
};

} // namespace kneepoint
