#pragma once

#include "core/engine/try_once.h"
#include "ui/state/background.h"

namespace kneepoint {

class Document;

/// Try, and what each step did in it.
class Trial : public QObject {
    Q_OBJECT

public:
    using Responses = std::shared_ptr<const std::vector<TriedRequest>>;

    struct Outcome {
        /// A request's responses, or a step's failures, in order.
        std::vector<const TriedRequest*> responses;
        /// What a step that is no request did, each time.
        QStringList lines;
        /// The method and the URL that it had.
        QString address;
    };

    explicit Trial(Document& document);

    /// Sends the set-up and each scenario once, or else only the way to one step.
    void start(NodeId up_to = NodeId::None);
    void stop() { job_.stop(); }
    bool is_busy() const { return job_.is_busy(); }

    /// Never null. Outcomes point into it.
    const Responses& responses() const { return responses_; }
    /// Null for a step that was not reached, or that has had its method or URL changed since.
    const Outcome* outcome_of(const Node& node) const;

signals:
    void busy_changed();
    void responses_changed();
    /// Emitted where nothing could be sent. A server's failure is among the responses.
    void failed(const Error& error);

private:
    void take(const Plan& plan, std::vector<TriedRequest> responses);

    Document& document_;
    Responses responses_;
    std::map<NodeId, Outcome> outcomes_;
    /// Counts the plans, so that a slow trial's responses never show in the next.
    int plan_number_ = 0;
    Job job_;
};

} // namespace kneepoint
