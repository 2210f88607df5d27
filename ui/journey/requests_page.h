#pragma once

#include <QWidget>

namespace kneepoint {

class RequestEditor;
class ResponsePane;
class StepTree;
class Workspace;

/// The tree of steps, beside the chosen one's fields and its response.
class RequestsPage : public QWidget {
    Q_OBJECT

public:
    explicit RequestsPage(Workspace& workspace);

    StepTree& tree() { return *tree_; }
    RequestEditor& request() { return *request_; }
    ResponsePane& response() { return *response_; }

private:
    QWidget* make_heading();
    /// Gives the focus to the chosen node's first field.
    void focus_fields();

    Workspace& workspace_;
    StepTree* tree_;
    RequestEditor* request_;
    QWidget* others_ = nullptr;
    ResponsePane* response_;
};

} // namespace kneepoint
