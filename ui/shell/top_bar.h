#pragma once

#include "core/base/result.h"

#include <QFrame>

class QComboBox;
class QLabel;
class QLineEdit;
class QMenu;
class QPushButton;

namespace kneepoint {

class Workspace;

/// The method, the URL and the main buttons.
class TopBar : public QFrame {
    Q_OBJECT

public:
    TopBar(Workspace& workspace, QMenu& export_menu);

    /// Shows the error under the bar. False if it is not about the method or the URL.
    bool show_fault(const Error& error);
    void focus_url();
    void focus_run();

signals:
    void curl_pasted(const QString& command);
    void try_asked();
    void run_asked();
    void search_asked();

private:
    void refresh();

    Workspace& workspace_;
    QComboBox* method_;
    QLineEdit* url_;
    QPushButton* try_;
    QPushButton* run_;
    QPushButton* search_;
    QLabel* fault_;
};

} // namespace kneepoint
