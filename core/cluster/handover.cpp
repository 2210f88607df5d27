#include "core/cluster/handover.h"

#include "core/cluster/parcels.h"

#include <QRandomGenerator>

#include <thread>

namespace kneepoint::cluster {
namespace {

using namespace std::chrono_literals;

/// Repeats discovery a few times, since an agent may still be ending its last run.
Result<std::vector<SeenAgent>> choose_agents(Bus& bus, const Options& options) {
    std::vector<SeenAgent> free;
    QStringList others;
    const auto wanted = static_cast<std::size_t>(options.agents.value_or(1));
    for (int attempt = 0; attempt < 4 && free.size() < wanted; ++attempt) {
        free.clear();
        others.clear();
        for (const SeenAgent& agent : discover_agents(bus)) {
            is_free(agent.status)
                ? free.push_back(agent)
                : others.append(
                      QObject::tr("%1 is %2.").arg(agent.status.name, describe_state(agent.status)));
        }
    }
    if (free.size() < wanted) {
        return cannot_run((QStringList(QObject::tr("Too few agents are free on %1: %2, and the run needs %3.")
                                           .arg(options.nats.shown_url(), QString::number(free.size()),
                                                QString::number(wanted))) +
                               others.mid(0, 10)
                           << QObject::tr("Start more with `kneepoint agent --nats URL`, or ask for fewer. "
                                          "If they are running, check this NATS user's permissions."))
                              .join(' '));
    }
    free.resize(std::min<std::size_t>(free.size(), options.agents.value_or(max_agents)));
    return free;
}

/// The quickest of several round trips leaves the least doubt about when the agent read its clock.
void measure_clocks(Team& team) {
    std::vector<Question> questions;
    std::ranges::transform(team.members, std::back_inserter(questions), [](const Team::Member& each) {
        return Question{agent_subject(each.seen.status.id)};
    });
    for (int round = 0; round < 8; ++round) {
        for (const SeenAgent& again : ask(team.bus(), questions, questions.size(), 500ms)) {
            if (Team::Member* member = team.find(again.status.id);
                member != nullptr && again.round_trip < member->seen.round_trip) {
                member->seen = again;
            }
        }
    }
}

/// Each round sends what the agents' last replies show to be missing, so a lost message only costs time.
class Handover {
public:
    Handover(Team& team, const QByteArray& bundle) : team_(team), bundle_(bundle) {
        for (Team::Member& member : team_.members) {
            const QByteArray subject = agent_subject(member.seen.status.id);
            const Offer offer{{static_cast<int>(offers_.size()), team_.size()},
                              bundle_key_,
                              member.seen.clock_ahead,
                              team_.carries_secrets};
            offers_.push_back({subject, member.seal.close(subject, encode(offer))});
            member.heard_at = Clock::now();
        }
    }

    Result<> until_ready(const StopFlag& stop) {
        const auto is_ready = [&](const Team::Member& each) {
            return each.seen.status.run == team_.run() && each.seen.status.state == Status::State::Ready;
        };
        bool have_all_replied = false;
        while (!stop && !std::ranges::all_of(team_.members, is_ready)) {
            team_.repeat_orders_if_due();
            // An agent that has refused the run no longer replies to parcels, but says why when it is asked.
            const auto parcel = have_all_replied ? missing_parcel() : std::nullopt;
            const auto replies =
                ask(team_.bus(), parcel ? std::vector{*parcel} : offers_, offers_.size(), 1s);
            have_all_replied = replies.size() >= offers_.size();
            for (const SeenAgent& reply : replies) {
                if (auto noted = note(reply.status); !noted) {
                    return noted;
                }
            }
            if (const auto oldest = std::ranges::min_element(team_.members, {}, &Team::Member::heard_at);
                Clock::now() - oldest->heard_at > agent_patience) {
                return cannot_run(team_.bus().is_connected()
                                      ? QObject::tr("The agent %1 stopped responding before the run.")
                                            .arg(oldest->seen.status.name)
                                      : QObject::tr("NATS went away before the run. Check that server."));
            }
            std::this_thread::sleep_for(parcel ? 0ms : 20ms);
        }
        return {};
    }

    /// Another coordinator took one of the agents first.
    bool was_too_late() const { return was_too_late_; }

private:
    /// The first parcel that any agent lacks, once all have taken the offer. One message serves them all.
    std::optional<Question> missing_parcel() const {
        std::int64_t number = (bundle_.size() + parcel_size_ - 1) / parcel_size_;
        for (const Team::Member& member : team_.members) {
            if (member.seen.status.run != team_.run()) {
                return std::nullopt;
            }
            number = std::min(number, member.seen.status.parcels);
        }
        const qsizetype from = number * parcel_size_;
        if (from >= bundle_.size()) {
            return std::nullopt;
        }
        const QByteArray subject = bundle_subject(team_.run());
        const Parcel parcel{number, bundle_.mid(from, parcel_size_), from + parcel_size_ >= bundle_.size()};
        return Question{subject, Seal(bundle_key_, team_.run()).close(subject, encode(parcel))};
    }

    Result<> note(const Status& status) {
        Team::Member* member = team_.find(status.id);
        if (member == nullptr) {
            return {};
        }
        if (status.run != team_.run()) {
            was_too_late_ = true;
            return cannot_run(
                QObject::tr("The agent %1 is busy with another run. Try again when that has ended.")
                    .arg(status.name));
        }
        if (status.state == Status::State::Idle) {
            return cannot_run(QObject::tr("The agent %1 cannot run the plan. %2")
                                  .arg(status.name, open_fault(member->seal, status.sealed_fault)));
        }
        member->seen.status = status;
        member->heard_at = Clock::now();
        return {};
    }

    Team& team_;
    const QByteArray& bundle_;
    const QByteArray bundle_key_ = Seal::random_key();
    const qsizetype parcel_size_ = parcel_size_for(team_.bus().max_payload());
    std::vector<Question> offers_;
    bool was_too_late_ = false;
};

Result<std::unique_ptr<Team>> form_team(const Options& options, bool has_secrets) {
    auto bus = Bus::connect(options.nats);
    const auto agents = bus.and_then([&](const auto& connected) {
        return (has_secrets ? connected->check_access(5s, true) : Result<>()).and_then([&] {
            return choose_agents(*connected, options);
        });
    });
    if (!agents) {
        return failure_of(agents);
    }
    auto team = std::make_unique<Team>(std::move(*bus));
    team->carries_secrets = has_secrets;
    for (const SeenAgent& agent : *agents) {
        if (const auto enlisted = team->enlist(agent); !enlisted) {
            return failure_of(enlisted);
        }
    }
    measure_clocks(*team);
    return team->bus().listen(results_subject(team->run())).map([&] { return std::move(team); });
}

} // namespace

Result<std::unique_ptr<Team>> hand_over(const QByteArray& bundle, bool has_secrets, const Options& options,
                                        const StopFlag& stop) {
    for (int attempts_left = 2;; --attempts_left) {
        auto team = form_team(options, has_secrets);
        if (!team) {
            return team;
        }
        Handover handover(**team, bundle);
        if (const Result<> ready = handover.until_ready(stop);
            ready || !handover.was_too_late() || attempts_left == 0) {
            return ready.map([&] { return std::move(*team); });
        }
        team->reset();
        // Back off for a random time, or two coordinators would collide again.
        std::this_thread::sleep_for(1ms * QRandomGenerator::global()->bounded(500));
    }
}

} // namespace kneepoint::cluster
