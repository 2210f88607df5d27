#pragma once

#include "core/import/jmx/jmx_data.h"
#include "core/import/jmx/jmx_timers.h"
#include "core/plan/plan.h"

namespace kneepoint::jmx {

using Steps = std::vector<Node>;

/// Where in a thread group the walk is.
struct Position {
    /// The defaults and managers in scope, nearest first.
    Elements configs;
    /// The timers, processors and assertions in scope, outermost first, as JMeter runs them.
    Elements processors;
    const Element* parent = nullptr;
    /// How often a pass comes here, on average.
    double visits = 1;
    /// Each pass comes here exactly once.
    bool is_certain = true;
    bool is_in_loop = false;
};

/// Turns one thread group into steps. `jmx_steps.cpp` has sequences and samplers, `jmx_branches.cpp` the
/// controllers that choose, and `jmx_loops.cpp` those that repeat.
class Walker {
public:
    /// `plan` gets the samplers' proxy and host addresses.
    Walker(const Crowd& crowd, Values& values, DataSets& data, Plan& plan)
        : crowd_(crowd), values_(values), report_(values.report()), data_(data), plan_(plan),
          timers_(crowd, values) {}

    /// One pass of a thread. An endless loop is a `Repeat` of `limits::rounds`.
    Steps pass();

    const Timers& timers() const { return timers_; }
    /// The nearest Cookie Manager of the first request, if it has one.
    const Element* cookie_manager() const { return cookie_manager_; }

private:
    /// A controller's children.
    struct Inside {
        Position position;
        /// What gives new values each time that the controller starts over.
        Steps start;
        Elements children;
    };

    Position scope_of(const Elements& children, Position outer);
    Inside enter(const Element& controller, const Position& outer);
    void add_sources(const Elements& children, Steps& steps);
    /// The children in order, after the steps of `start`.
    Steps sequence(Inside inside);
    Steps body_of(const Element& controller, const Position& outer) {
        return sequence(enter(controller, outer));
    }
    Steps steps_of(const Element& element, const Position& position);
    Steps sampler(const Element& element, const Position& outer);
    void add_request(const Element& element, const Position& position, Steps& steps);
    void add_scripts(const Position& position, const char* kind, Steps& steps);
    void read_config(const Element& config, Node& request);
    void add_action(const Element& action, const Position& position, Steps& steps);

    Steps controller(const Element& element, const Position& position);
    Steps transaction(const Element& element, const Position& position);
    Steps if_true(const Element& element, const Position& position);
    Steps once_only(const Element& element, const Position& position);
    Steps throughput(const Element& element, const Position& position);
    Steps random_child(const Element& element, const Position& position);
    Steps next_child(const Element& element, const Position& position);
    Steps named_child(const Element& element, const Position& position);
    Steps all_children(const Element& element, const Position& position);
    /// Of a controller that takes one child each time.
    Inside enter_choice(const Element& element, const Position& position);
    void add_indexed(const Inside& inside, const QString& index, Steps& steps);
    /// Counts this turn, and returns JavaScript for how many came before.
    QString earlier_turns(bool is_per_user);

    Steps counted_loop(const Element& element, const Position& position);
    Steps while_loop(const Element& element, const Position& position);
    Steps each_loop(const Element& element, const Position& position);
    Steps timed_loop(const Element& element, const Position& position);
    /// Fills `loop` with the element's children, and adds the steps that it needs around it.
    Steps looped(const Element& element, Position position, Node loop, double rounds);

    /// The value in which a Flow Control Action says how far to skip: `round`, `loop`, `pass`, or empty.
    QString skip_state() { return values_.state_for("skip", "skip", ""); }
    void set(const QString& state, const QString& script, Steps& steps);

    const Crowd& crowd_;
    Values& values_;
    Report& report_;
    DataSets& data_;
    Plan& plan_;
    Timers timers_;
    const Element* cookie_manager_ = nullptr;
    /// The counts that are 0 at the start of each pass, and of the loop at hand.
    QStringList pass_resets_;
    QStringList loop_resets_;
    /// The Flow Control Actions so far that leave the loop at hand or its round, and those that leave the
    /// pass.
    int loop_skips_ = 0;
    int pass_skips_ = 0;
};

/// The variable in which JMeter says whether the last sample succeeded.
constexpr QLatin1String last_sample_ok("JMeterThread.last_sample_ok");

Node if_step(const QString& condition, Steps then, const QString& name = {});
bool is_endless(const Node& step);
void append(Steps& steps, Steps more);

} // namespace kneepoint::jmx
