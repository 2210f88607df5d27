#include "tests/support/random_case.h"

#include "core/plan/mean_vu.h"
#include "core/plan/tree_edits.h"

#include <random>

namespace kneepoint::test {
namespace {

using Resource = SimulatedServer::Resource;
using Service = SimulatedServer::Service;
using ServerStep = SimulatedServer::Step;

enum class CaseLoad { Ramp, Steady, Trapezoid, Stairs, Users, LightRamp, LightSteady };
/// What becomes of the requests that are too many.
enum class Excess { TimesOut, QueueIsFull, WaitsTooLong, ProxyGivesUp, LimiterRejects, LimiterDelays };

/// A queue or a burst of this many absorbs chance bunching, so requests fail only close to the capacity.
constexpr double min_allowance = 30;

QString brief(double value) {
    return value < 100 ? QString::number(value, 'g', 3) : QString::number(value, 'f', 0);
}

class CaseMaker {
public:
    explicit CaseMaker(std::uint64_t seed) : random_(seed), made_{seed} {}

    RandomCase make() {
        // High rates cost the most to simulate, so they are drawn less often.
        const double height = between(0, 1);
        rate_ = 0.2 * std::pow(10'000 / 0.2, std::min(height, between(0.3, 1.3)));
        draw_steps();
        draw_kinds();
        draw_resources();
        draw_service();
        draw_excess();
        draw_disturbance();
        made_.capacity = server_.capacity(plan_);
        draw_profile();
        made_.description = brief(made_.capacity) + " VU/s: " + words_.join("; ");
        return made_;
    }

private:
    // The standard distributions differ between libraries, and a seed must name the same case everywhere.
    double between(double low, double high) {
        return std::lerp(low, high, static_cast<double>(random_() >> 11) * 0x1p-53);
    }
    double log_between(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
    int whole_between(int low, int high) { return static_cast<int>(between(low, high + 1)); }
    bool chance(double share) { return between(0, 1) < share; }

    template <typename T>
    T one_of(std::initializer_list<T> choices) {
        return std::data(choices)[whole_between(0, static_cast<int>(choices.size()) - 1)];
    }

    bool is_limited() const { return excess_ == Excess::LimiterRejects || excess_ == Excess::LimiterDelays; }

    /// The sum of a figure over the steps of the mean VU.
    double per_vu(const std::function<double(const ServerStep&)>& figure) const {
        const std::vector<double> shares = shares_of(plan_);
        double total = 0;
        for (std::size_t i = 0; i < server_.steps.size(); ++i) {
            total += shares[*scenario_index_of(plan_, step_at(plan_, i).id)] * figure(server_.steps[i]);
        }
        return total;
    }

    void draw_steps() {
        const int scenarios = one_of({1, 1, 1, 2, 3});
        const bool thinks = chance(0.6);
        QStringList shapes;
        std::vector<ScenarioOutline> outlines;
        for (int i = 1; i <= scenarios; ++i) {
            const int steps = scenarios > 1 ? whole_between(1, 3) : one_of({1, 1, 1, 2, 3, 4, 5});
            const int weight = whole_between(1, 4);
            for (int step = 0; step < steps; ++step) {
                const double think_s = thinks ? between(0.2, 1.5) : 0;
                add_step(plan_, {.url = "http://localhost/", .think = {0.5 * think_s, 1.5 * think_s}},
                         QString("Step %1").arg(step_count(plan_) + 1));
            }
            shapes << QString::number(steps);
            if (scenarios > 1) {
                outlines.push_back({QString("Scenario %1").arg(i), static_cast<std::size_t>(steps),
                                    static_cast<double>(weight)});
                shapes.last() += QString(" (weight %1)").arg(weight);
            }
        }
        if (!outlines.empty()) {
            split_into_scenarios(plan_, outlines);
        }
        words_ << "steps: " + shapes.join(" + ") + (thinks ? ", with think time" : "");
    }

    void draw_kinds() {
        load_ = one_of({CaseLoad::Ramp, CaseLoad::Ramp, CaseLoad::Ramp, CaseLoad::Steady, CaseLoad::Trapezoid,
                        CaseLoad::Stairs, CaseLoad::Users, CaseLoad::LightRamp, CaseLoad::LightSteady});
        excess_ = one_of({Excess::TimesOut, Excess::TimesOut, Excess::QueueIsFull, Excess::WaitsTooLong,
                          Excess::ProxyGivesUp, Excess::LimiterRejects, Excess::LimiterDelays});
        // Concurrent users do not keep to a mix's weights, and high rates would need too many of them.
        if (load_ == CaseLoad::Users && (plan_.names_scenarios() || rate_ > 1000)) {
            load_ = CaseLoad::Ramp;
        }
        if (load_ == CaseLoad::Users) {
            excess_ = Excess::TimesOut;
        }
        made_.overloads = load_ != CaseLoad::LightRamp && load_ != CaseLoad::LightSteady;
    }

    /// Resource 0 is the first to fill, and the others have room to spare.
    void draw_resources() {
        const int steps = static_cast<int>(step_count(plan_));
        const int resources = whole_between(1, std::min(3, steps));
        for (int i = 0; i < steps; ++i) {
            server_.steps.push_back(
                i >= resources && chance(0.2)
                    ? ServerStep{{}, log_between(0.002, 0.3)}
                    : ServerStep{i < resources ? i : whole_between(0, resources - 1), log_between(1, 6)});
            std::swap(server_.steps.back(), server_.steps[whole_between(0, i)]);
        }
        for (std::size_t index = 0; index < static_cast<std::size_t>(resources); ++index) {
            const double capacity = rate_ * (index == 0 && !is_limited() ? 1 : log_between(1.4, 5));
            const int workers = std::clamp(static_cast<int>(capacity * log_between(0.01, 0.5)), 1, 64);
            const double demand =
                per_vu([&](const ServerStep& step) { return step.resource == index ? step.cost_s : 0; });
            for (ServerStep& step : server_.steps) {
                step.cost_s *= step.resource == index ? workers / capacity / demand : 1;
            }
            // A shared CPU has no waiting line whose wait could be limited.
            const bool is_cpu = excess_ != Excess::WaitsTooLong && chance(0.2);
            server_.resources.push_back(
                {workers, is_cpu ? Resource::Kind::SharedCpu : Resource::Kind::Workers});
            words_ << QString("%1 %2 for %3 VU/s")
                          .arg(workers)
                          .arg(is_cpu ? "cores" : "workers", brief(capacity));
        }
        QStringList costs;
        for (const ServerStep& step : server_.steps) {
            costs << brief(1000 * step.cost_s) + (step.resource ? QString("@%1").arg(*step.resource) : "");
        }
        words_ << "ms@resource: " + costs.join(' ');
    }

    /// The more the work varies, the more VUs it takes to know its mean, so the length is set here too.
    void draw_service() {
        struct Choice {
            Service service;
            const char* name;
            /// The standard deviation over the mean.
            double variation;
            double min_vus;
        };
        constexpr double max_duration_s = 750;
        const Choice constant{Service::Constant, "constant", 0, 500};
        Choice choice = one_of<Choice>({constant,
                                        constant,
                                        {Service::Exponential, "exponential", 1, 4000},
                                        {Service::Exponential, "exponential", 1, 4000},
                                        {Service::HeavyTail, "heavy-tailed", 2.9, 30'000}});
        // A full shared CPU finishes the short requests of a heavy tail faster than its capacity, and hoards
        // the long ones, so no count shows the truth.
        const bool hides_truth =
            choice.service == Service::HeavyTail && server_.resources[0].kind == Resource::Kind::SharedCpu;
        if (hides_truth || choice.min_vus / rate_ > max_duration_s) {
            choice = constant;
        }
        server_.service = choice.service;
        words_ << QString("%1 service").arg(choice.name);

        double work_s = 0;
        double think_s = 0;
        for (std::size_t i = 0; i < server_.steps.size(); ++i) {
            work_s += server_.steps[i].cost_s;
            think_s += request_at(plan_, i).think.max_s;
        }
        const double drawn_s = between(30, 60);
        duration_s_ = std::ceil(std::max({drawn_s, choice.min_vus / rate_, 10 * (work_s + think_s)}));
        visits_ = per_vu([](const ServerStep& step) { return step.resource == 0U ? 1 : 0; });
        // A wait of a second or so, but never one that a few slow requests can cause by themselves.
        const double drawn_wait_s = between(0.5, 2);
        wait_s_ = std::max({drawn_wait_s, min_allowance * (1 + choice.variation) / (rate_ * visits_),
                            3 * (1 + choice.variation) * work_s});
        plan_.timeout_s = std::ceil(std::max(10.0, 3 * wait_s_));
        // The server is fully busy, and its work not yet wasted, for about a quarter of the run.
        made_.sampling_error =
            is_limited() ? 0 : choice.variation / std::sqrt(rate_ * std::min(1.0, visits_) * duration_s_ / 4);
    }

    void draw_excess() {
        switch (excess_) {
        case Excess::TimesOut:
            break;
        case Excess::QueueIsFull:
            server_.resources[0].queue = std::round(wait_s_ * rate_ * visits_);
            words_ << "a queue of " + brief(server_.resources[0].queue);
            break;
        case Excess::WaitsTooLong:
            server_.resources[0].max_wait_s = wait_s_;
            words_ << QString("503 after waiting %1 s").arg(brief(wait_s_));
            break;
        case Excess::ProxyGivesUp:
            server_.proxy_timeout_s = 2 * wait_s_;
            words_ << QString("504 after %1 s").arg(brief(2 * wait_s_));
            break;
        case Excess::LimiterRejects:
        case Excess::LimiterDelays:
            draw_limiter();
            break;
        }
    }

    void draw_limiter() {
        const bool limits_all = chance(0.6);
        for (ServerStep& step : server_.steps) {
            step.limited = limits_all || step.resource == 0U;
        }
        server_.limit_per_s = rate_ * per_vu([](const ServerStep& step) { return step.limited ? 1 : 0; });
        server_.limit_delays = excess_ == Excess::LimiterDelays;
        server_.limit_status = one_of({429, 429, 503, 403});
        // Every overload sends at least a tenth of the run's worth too many, and a burst is under half that.
        duration_s_ = std::max(duration_s_, std::ceil(20 * min_allowance / server_.limit_per_s));
        const double burst_s = server_.limit_delays ? wait_s_ : between(0, 0.05) * duration_s_;
        server_.burst = std::round(std::max(min_allowance, burst_s * server_.limit_per_s));
        words_ << QString("a limit of %1/s on %2 that %3 a burst of %4, then %5")
                      .arg(brief(server_.limit_per_s), limits_all ? "all" : "resource 0",
                           server_.limit_delays ? "delays" : "allows", brief(server_.burst))
                      .arg(server_.limit_status);
    }

    void draw_disturbance() {
        const double drawn = between(0, 1);
        const bool starts_light = load_ == CaseLoad::Ramp || load_ == CaseLoad::LightRamp;
        if (drawn < 0.1) {
            server_.error_share = 0.01;
            words_ << "1% errors";
        } else if (drawn < 0.2) {
            server_.network_s = 0.03;
            server_.network_jitter_s = 0.01;
            words_ << "a network of 20 to 40 ms";
        } else if (drawn < 0.3 && excess_ == Excess::TimesOut) {
            server_.stall_every_s = duration_s_ / between(8, 15);
            server_.stall_at_s = between(0, server_.stall_every_s);
            server_.stall_for_s = std::min(between(0.03, 0.1) * server_.stall_every_s, plan_.timeout_s / 5);
            words_ << QString("pauses of %1 s every %2 s")
                          .arg(brief(server_.stall_for_s), brief(server_.stall_every_s));
        } else if (drawn < 0.38 && starts_light) {
            server_.warm_at_s = duration_s_ / 8;
            words_ << QString("cold until %1 s").arg(brief(server_.warm_at_s));
        } else if (drawn < 0.46 && starts_light) {
            server_.outage_at_s = 0.15 * duration_s_;
            server_.outage_for_s = 0.06 * duration_s_;
            words_ << QString("down at %1 s for %2 s")
                          .arg(brief(server_.outage_at_s), brief(server_.outage_for_s));
        }
    }

    void draw_profile() {
        const auto draw = [&](const QString& name, double peak, std::vector<Point> shape) {
            curve_of(plan_.load) = Profile(std::move(shape)).scaled(duration_s_, peak);
            words_ << QString("%1 %2 in %3 s").arg(name, brief(peak), brief(duration_s_));
        };
        const double capacity = made_.capacity;
        switch (load_) {
        case CaseLoad::Ramp:
            draw("a ramp to", capacity * between(1.7, 2.5), {{0, 0}, {1, 1}});
            break;
        case CaseLoad::Steady:
            draw("a steady", capacity * between(1.2, 1.6), {{0, 1}, {1, 1}});
            break;
        case CaseLoad::Trapezoid:
            draw("a trapezoid to", capacity * between(1.3, 1.8), {{0, 0}, {0.4, 1}, {0.75, 1}, {1, 0}});
            break;
        case CaseLoad::Stairs:
            draw("four stairs to", capacity * between(1.5, 1.8),
                 {{0, 0.25},
                  {0.25, 0.25},
                  {0.25, 0.5},
                  {0.5, 0.5},
                  {0.5, 0.75},
                  {0.75, 0.75},
                  {0.75, 1},
                  {1, 1}});
            break;
        case CaseLoad::Users: {
            // By Little's law, this many users just fill the server.
            const double knee = capacity * (mean_think_s(plan_) + per_vu([&](const ServerStep& step) {
                                                return step.cost_s + server_.network_s;
                                            }));
            const double users = std::ceil(3 * knee + 6);
            plan_.load = UserLoad{curve_of(plan_.load)};
            plan_.timeout_s = std::max(plan_.timeout_s, std::ceil(3 * users / capacity));
            draw("users from 1 to", users, {{0, 1 / users}, {1, 1}});
            break;
        }
        case CaseLoad::LightRamp:
            draw("a ramp to", capacity * between(0.3, 0.7), {{0, 0}, {1, 1}});
            break;
        case CaseLoad::LightSteady:
            draw("a steady", capacity * between(0.3, 0.7), {{0, 1}, {1, 1}});
            break;
        }
        if (!is_closed(plan_) && chance(0.4)) {
            set_spacing(plan_, Spacing::Poisson);
            words_ << "Poisson arrivals";
        }
        if (plan_.names_scenarios() && chance(0.25)) {
            give_own_loads(plan_);
            words_ << "a profile for each scenario";
        }
        words_ << QString("a timeout of %1 s").arg(plan_.timeout_s);
    }

    std::mt19937_64 random_;
    RandomCase made_;
    SimulatedServer& server_ = made_.server;
    Plan& plan_ = made_.plan;
    QStringList words_;
    /// The capacity aimed at. Pauses and errors move the true one a little.
    double rate_ = 0;
    CaseLoad load_ = CaseLoad::Ramp;
    Excess excess_ = Excess::TimesOut;
    double duration_s_ = 0;
    /// The mean VU's requests to resource 0.
    double visits_ = 0;
    /// How long a queue or a limiter lets a request wait.
    double wait_s_ = 0;
};

RandomCase changed(RandomCase made, const QString& change) {
    made.capacity = made.server.capacity(made.plan);
    made.description += "; then " + change;
    return made;
}

} // namespace

RandomCase random_case(std::uint64_t seed) {
    return CaseMaker(seed).make();
}

RandomCase slowed(RandomCase original, double factor) {
    SimulatedServer& server = original.server;
    Plan& plan = original.plan;
    for (double* time_s : {&server.stall_at_s, &server.stall_for_s, &server.stall_every_s, &server.warm_at_s,
                           &server.network_s, &server.network_jitter_s, &server.proxy_timeout_s,
                           &server.outage_at_s, &server.outage_for_s, &plan.timeout_s}) {
        *time_s *= factor;
    }
    server.limit_per_s /= factor;
    for (Resource& resource : server.resources) {
        resource.max_wait_s *= factor;
    }
    for (ServerStep& step : server.steps) {
        step.cost_s *= factor;
    }
    for (Node* step : load_requests(plan)) {
        Request& request = step->request();
        request.think = {request.think.min_s * factor, request.think.max_s * factor};
    }
    const double level_factor = is_closed(plan) ? 1 : 1 / factor;
    for (std::size_t i = 0; i < (has_own_loads(plan) ? plan.scenarios.size() : 1); ++i) {
        Profile& curve = curve_of(load_of(plan, i));
        curve = curve.scaled(factor, level_factor);
    }
    return changed(std::move(original), QString("slowed %1 times").arg(factor));
}

RandomCase with_more_think(RandomCase original, double think_s) {
    for (Node* step : load_requests(original.plan)) {
        Request& request = step->request();
        request.think = {request.think.min_s + think_s, request.think.max_s + think_s};
    }
    return changed(std::move(original), QString("%1 s more think time").arg(think_s));
}

RandomCase with_scenario_split(RandomCase original) {
    Plan& plan = original.plan;
    name_implicit_scenario(plan);
    const Steps steps = steps_by_scenario(plan).back();
    for (std::size_t i = steps.first; i < steps.first + steps.count; ++i) {
        original.server.steps.push_back(original.server.steps[i]);
    }
    Scenario& last = plan.scenarios.back().scenario();
    if (auto* own = std::get_if<Load>(&last.share)) {
        curve_of(*own) = curve_of(*own).scaled(1, 0.5);
    } else {
        last.share = Weight{last.weight() / 2};
    }
    plan.scenarios.push_back(plan.scenarios.back());
    visit_nodes(plan.scenarios.back(), [](Node& node) {
        node.name += " again";
        node.id = NodeId::None;
    });
    link_nodes(plan);
    return changed(std::move(original), "the last scenario split in two");
}

RandomCase with_free_step(RandomCase original) {
    Plan& plan = original.plan;
    std::vector<Node>& steps = plan.scenarios.front().children;
    steps.insert(steps.begin(), {Request{.url = "http://localhost/free"}, "Free"});
    link_nodes(plan);
    original.server.steps.insert(original.server.steps.begin(), {.cost_s = 0.005, .limited = false});
    return changed(std::move(original), "a free step added");
}

} // namespace kneepoint::test
