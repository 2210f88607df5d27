#pragma once

#include "core/engine/try_once.h"
#include "ui/state/background.h"

namespace kneepoint {

class Document;

/// "Try once", and its responses.
class Trial : public QObject {
    Q_OBJECT

public:
    explicit Trial(Document& document);

    /// Sends the set-up and each scenario once.
    void start();
    bool is_busy() const { return job_.is_busy(); }
    const Result<std::vector<TriedRequest>>& responses() const { return responses_; }

signals:
    void busy_changed();
    void responses_changed();
    /// Emitted only for an error in the plan. A server's failure is among the responses.
    void failed(const Error& error);

private:
    void forget();

    Document& document_;
    Result<std::vector<TriedRequest>> responses_;
    QStringList tried_urls_;
    Job job_;
};

} // namespace kneepoint
