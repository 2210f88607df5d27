#include "core/cluster/agent.h"

#include "core/cluster/assignment.h"
#include "core/cluster/hosts.h"

#include <QSet>
#include <QThread>

#include <list>

namespace kneepoint::cluster {
namespace {

using namespace std::chrono_literals;

class Agent {
public:
    Agent(Bus& bus, AgentOptions options) : bus_(bus), options_(std::move(options)) {
        const bool is_default = options_.allowed_hosts.isEmpty();
        options_.allowed_hosts = is_default ? own_hosts() : options_.allowed_hosts;
        status_ = {.id = identity_.id(),
                   .name = options_.name,
                   .cores = QThread::idealThreadCount(),
                   .allowed_hosts = options_.allowed_hosts,
                   .keeps_to_own_machine = is_default,
                   .allowed_variables = options_.allowed_variables};
    }

    Result<> serve(const StopFlag& stop) {
        for (const QByteArray& subject :
             {orders_subject(status_.id), agent_subject(status_.id), QByteArray(all_agents_subject)}) {
            if (auto listening = bus_.listen(subject); !listening) {
                return listening;
            }
        }
        options_.log(QObject::tr("%1 waits for work on %2.").arg(options_.name, options_.nats.shown_url()));
        if (status_.keeps_to_own_machine) {
            options_.log(QObject::tr("It sends only to this machine. Name other hosts with --allow-host."));
        }
        while (!stop) {
            if (bus_.is_closed()) {
                return cannot_run(
                    QObject::tr("NATS has closed the connection for good. Check the credentials."));
            }
            take_turn();
        }
        hand_in_results();
        return {};
    }

private:
    void take_turn() {
        for (const BusMessage& incoming : bus_.receive(100ms)) {
            const QString run = Seal::sender_of(incoming.data);
            const auto known = std::ranges::find(assignments_, run, &Assignment::run);
            if (known == assignments_.end()) {
                consider_offer(run, incoming);
            } else if (incoming.subject == orders_subject(status_.id)) {
                known->take_orders(incoming);
            } else if (incoming.subject == bundle_subject(run)) {
                known->take_parcel(incoming);
            }
            if (!incoming.reply_to.isEmpty()) {
                reply(incoming.reply_to);
            }
        }
        for (auto each = assignments_.begin(); each != assignments_.end();) {
            each->check_patience();
            if (each->is_over()) {
                // The status keeps the fault, for which the coordinator has yet to ask.
                update_status();
                bus_.stop_listening(bundle_subject(each->run()));
                each = assignments_.erase(each);
            } else {
                ++each;
            }
        }
    }

    void consider_offer(const QString& run, const BusMessage& incoming) {
        if (incoming.subject != agent_subject(status_.id) || is_ending_ || !is_idle() ||
            runs_.contains(run)) {
            return;
        }
        const auto seal = identity_.seal_with(run);
        const auto opened = seal ? seal->open(incoming.subject, incoming.data) : std::nullopt;
        if (const auto offer = opened ? decode_offer(*opened) : std::nullopt;
            offer && bus_.listen(bundle_subject(run))) {
            runs_.insert(run);
            assignments_.emplace_back(bus_, run, *seal, *offer, options_).describe(status_);
        }
    }

    void update_status() {
        if (!assignments_.empty() && assignments_.back().run() == status_.run) {
            assignments_.back().describe(status_);
        }
    }

    void reply(const QByteArray& subject) {
        update_status();
        status_.clock = Clock::now().time_since_epoch();
        bus_.send(subject, encode(status_));
    }

    bool is_idle() const { return std::ranges::all_of(assignments_, &Assignment::is_idle); }

    /// Stops the load, and waits briefly for the coordinator to confirm the results.
    void hand_in_results() {
        is_ending_ = true;
        for (Assignment& assignment : assignments_) {
            assignment.give_up(QObject::tr("this agent is ending"));
        }
        while (!is_idle()) {
            take_turn();
        }
        for (const auto deadline = Clock::now() + 3s; !assignments_.empty() && Clock::now() < deadline;) {
            take_turn();
        }
        if (!std::ranges::all_of(assignments_, &Assignment::is_over)) {
            options_.log(QObject::tr("The coordinator has not confirmed the last results."));
        }
    }

    Bus& bus_;
    AgentOptions options_;
    Identity identity_;
    Status status_;
    /// Only the last can be busy. The others have results that are not yet confirmed.
    std::list<Assignment> assignments_;
    /// Every run so far, so that a recorded offer cannot be played again.
    QSet<QString> runs_;
    bool is_ending_ = false;
};

} // namespace

Result<> serve_as_agent(const AgentOptions& options, const StopFlag& stop) {
    for (const QString& name : options.allowed_variables) {
        if (auto allowed = options.nats.check_plan_may_read(name, qEnvironmentVariable(qPrintable(name)));
            !allowed) {
            return allowed;
        }
    }
    return Bus::connect(options.nats, agent_patience).and_then([&](const auto& bus) {
        return Agent(*bus, options).serve(stop);
    });
}

} // namespace kneepoint::cluster
