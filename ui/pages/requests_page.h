#pragma once

#include "core/engine/try_once.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace kneepoint {

class Document;
class NumberBox;
class Workspace;

/// Headers, body and settings, beside the answer to "Try once".
class RequestsPage : public QWidget {
    Q_OBJECT

public:
    explicit RequestsPage(Workspace& workspace);

    /// Shows the error beside its field. False if that field is not on this page.
    bool show_fault(const Error& error);

private:
    QWidget* make_request_card();
    QWidget* make_settings_card();
    QWidget* make_answer_card();
    void take_headers();
    void show_answer(const Result<Answer>& answer);
    void refresh();

    Document& document_;
    QComboBox* chooser_;
    QPlainTextEdit* headers_;
    QPlainTextEdit* body_;
    QLabel* headers_fault_;
    QLabel* body_fault_;
    NumberBox* timeout_;
    NumberBox* threads_;
    NumberBox* connections_;
    QComboBox* arrivals_;
    QCheckBox* keep_alive_;
    QCheckBox* verify_;
    QLineEdit* ca_file_;
    QLabel* settings_fault_;
    QLabel* status_;
    QPlainTextEdit* answer_;
    /// What `headers_` was last read as or filled from, so that typing is not overwritten.
    std::optional<std::vector<Header>> shown_headers_;
};

} // namespace kneepoint
