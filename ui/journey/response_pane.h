#pragma once

#include "ui/journey/response_values.h"
#include "ui/kit/page.h"
#include "ui/state/trial.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTabWidget;

namespace kneepoint {

class CodeEditor;
class ValueTree;
class Workspace;

/// What the chosen step got in the last trial. A right click on a value makes an extractor or a check of it.
class ResponsePane : public Page {
    Q_OBJECT

public:
    explicit ResponsePane(Workspace& workspace);

    void focus_search();

signals:
    void extractor_made(const Extractor& extractor);
    void check_made(const Expect& check);

private:
    void refresh() override;
    void show_summary();
    void show_response(const TriedRequest* response);
    void search(bool from_current);
    void show_text_menu(QPoint position);
    void show_menu(const ResponseValue& value, QPoint screen_position);

    Workspace& workspace_;
    /// How the whole trial went, and a link to its first failure.
    QLabel* summary_;
    QPushButton* go_to_failure_;
    QLabel* status_;
    QLabel* remarks_;
    /// Chooses among a step's redirects, tries and rounds.
    QComboBox* which_;
    QLineEdit* search_;
    QTabWidget* tabs_;
    ValueTree* values_;
    CodeEditor* text_;
    ValueTree* headers_;
    CodeEditor* request_;

    /// Keeps `listed_` and `shown_` alive.
    Trial::Responses responses_;
    std::vector<const TriedRequest*> listed_;
    const TriedRequest* shown_ = nullptr;
    std::shared_ptr<const Value> document_;
};

} // namespace kneepoint
