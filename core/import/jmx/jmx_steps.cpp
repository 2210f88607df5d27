#include "core/import/jmx/jmx_steps.h"

#include "core/base/format.h"
#include "core/import/jmx/jmx_checks.h"
#include "core/import/jmx/jmx_pauses.h"
#include "core/import/jmx/jmx_request.h"
#include "core/plan/limits.h"

#include <QObject>

#include <cmath>
#include <numeric>

namespace kneepoint::jmx {
namespace {

/// A loop of more steps than this becomes the group's own loop, where that sends the same.
constexpr int longest_written_loop = 100;

bool is_run(const Element& element) {
    return element.is_sampler() || element.role == Role::Controller;
}

int samplers_in(const Element& element) {
    return std::transform_reduce(element.children.begin(), element.children.end(),
                                 element.is_sampler() ? 1 : 0, std::plus(), samplers_in);
}

class Walker {
public:
    Walker(const Element& group, std::optional<double> group_loops, const QDir& folder, Values& values,
           Plan& plan, std::ptrdiff_t earlier_requests)
        : loops(group_loops), group_(group), folder_(folder), values_(values), report_(values.report()),
          plan_(plan), requests_(earlier_requests) {}

    /// The position of the walk within the enclosing loops.
    struct Turn {
        bool once = false;
        /// Whether the walk is past the first iteration of the nearest loop, and of any enclosing loop.
        bool repeats_here = false;
        bool repeats = false;
    };

    void walk(const Element& parent, const InScope& outer, Turn turn) {
        const InScope scope = scope_within(parent, outer, report_);
        for (const Element& child : parent.children) {
            if (!is_run(child) || !report_.spend(64)) {
                continue;
            }
            if (is_endless_) {
                report_.leave_out(child,
                                  QObject::tr("It is left out, since it follows a loop that never ends."));
            } else if (child.is_sampler()) {
                add_sampler(child, scope, turn.once);
            } else {
                walk_controller(child, parent, scope, turn);
            }
        }
    }

    std::vector<Action> actions;
    std::optional<double> loops;

private:
    void walk_controller(const Element& controller, const Element& parent, const InScope& scope, Turn turn) {
        const QString& type = controller.type;
        if (type == "LoopController") {
            walk_loop(controller, scope, turn);
        } else if (type == "OnceOnlyController") {
            // Directly under a Loop Controller, a Once Only Controller runs each time that loop starts.
            const bool in_loop = parent.type == "LoopController" && &parent != folded_;
            if (!(in_loop ? turn.repeats_here : turn.repeats)) {
                walk(controller, scope, {turn.once || !in_loop, false, turn.repeats});
            }
        } else if (type == "GenericController" || type == "RecordingController" ||
                   type == "TransactionController") {
            if (type == "TransactionController") {
                report_.note(
                    controller,
                    QObject::tr(
                        "Its samplers become steps, with figures for each and none for the transaction."));
            }
            walk(controller, scope, turn);
        } else if (type == "RandomOrderController" || type == "CriticalSectionController" ||
                   type == "ParallelSampler") {
            report_.unsupported(controller,
                                QObject::tr("Its samplers become plain steps, in order and with no lock."));
            walk(controller, scope, turn);
        } else {
            report_.leave_out(
                controller,
                QObject::tr(
                    "A scenario has fixed steps, so it is left out with its samplers and their pauses."));
        }
    }

    /// Whether the loop is all that the group repeats.
    bool can_fold(const Element& loop) const {
        const auto last = std::find_if(group_.children.rbegin(), group_.children.rend(), is_run);
        return &*last == &loop &&
               (loops == 1 ||
                (std::ranges::all_of(actions, &Action::once) &&
                 std::ranges::count(loop.children, QString("OnceOnlyController"), &Element::type) == 0));
    }

    void walk_loop(const Element& loop, const InScope& scope, Turn turn) {
        const auto count = values_.number(loop, loop["LoopController.loops"].text, 0);
        if (!count) {
            report_.leave_out(loop, QObject::tr("Its count is not known before the run, so it is left out."));
            return;
        }
        const int samplers = samplers_in(loop);
        if (samplers > 0 &&
            (*count < 0 || (*count * samplers > longest_written_loop && *count > 1 && can_fold(loop)))) {
            for (Action& action : actions) {
                action.once = true;
            }
            loops = loops && *count > 0 ? std::optional(*loops * std::floor(*count)) : std::nullopt;
            folded_ = &loop;
            report_.note(
                loop,
                QObject::tr("It becomes the scenario's own loop. A user sends the steps before it once."));
            walk(loop, scope, {});
            is_endless_ = is_endless_ || *count < 0;
            return;
        }
        for (qint64 done = 0; done + 1 <= *count && !is_endless_ && !report_.fault(); ++done) {
            const std::size_t before = actions.size();
            walk(loop, scope, {turn.once, done > 0, turn.repeats || done > 0});
            if (done > 0 && actions.size() == before) {
                break;
            }
        }
    }

    void add_sampler(const Element& sampler, const InScope& outer, bool once) {
        const InScope scope = scope_within(sampler, outer, report_);
        Action action = timed_action(sampler, scope, values_);
        action.once = once;
        if (sampler.role == Role::HttpSampler) {
            action.step = {request_of(sampler, scope, folder_, values_, plan_), sampler.name};
            add_checks(scope, values_, action.step->request());
            ++requests_;
        } else if (sampler.type == "TestAction" && !is_pause(sampler)) {
            report_.unsupported(sampler,
                                QObject::tr("It is left out, so nothing stops or starts over here."));
        } else if (!is_pause(sampler)) {
            report_.unsupported(sampler, QObject::tr("It is not an HTTP request, so it is left out."));
            for (const Element& child : sampler.children) {
                if (child.role == Role::Check || child.role == Role::HttpConfig) {
                    report_.leave_out(child, QObject::tr("It is left out with its sampler."));
                }
            }
        }
        actions.push_back(std::move(action));
        if (requests_ > limits::requests || std::ssize(actions) > 10LL * limits::requests) {
            report_.refuse(
                sampler,
                QObject::tr(
                    "With its loops written out, the plan has more than %1 steps. Lower the count of a Loop "
                    "Controller, or move it to the thread group.")
                    .arg(format_count(limits::requests)));
        }
    }

    const Element& group_;
    const QDir& folder_;
    Values& values_;
    Report& report_;
    Plan& plan_;
    /// The loop that has become the group's.
    const Element* folded_ = nullptr;
    bool is_endless_ = false;
    std::ptrdiff_t requests_;
};

} // namespace

InScope scope_within(const Element& element, const InScope& outer, Report& report) {
    InScope scope;
    if (!report.spend(16 * (1 + std::ssize(element.children) + std::ssize(outer)))) {
        return scope;
    }
    for (const Element& child : element.children) {
        const Role role = child.role;
        if (role == Role::Timer || role == Role::Pacer || role == Role::HttpConfig || role == Role::Check) {
            scope.push_back(&child);
        } else if (role == Role::Other && child.type.endsWith("Timer")) {
            report.leave_out(
                child, QObject::tr(
                           "Kneepoint has no such timer. Without it, the load may be higher than JMeter's."));
        } else if (role == Role::Other || (is_run(child) && element.is_sampler()) ||
                   (role == Role::Group && element.type != "TestPlan")) {
            report.leave_out(child);
        }
        if (!element.is_sampler() && !names_set_by(child).isEmpty()) {
            report.note(
                child,
                QObject::tr("It applies to every step in its scope, and gives its default wherever it finds "
                            "nothing. Keep it only on the steps that have the value."));
        }
    }
    scope.insert(scope.end(), outer.begin(), outer.end());
    return scope;
}

Pass pass_of(const Element& group, std::optional<double> loops, const InScope& outer, const QDir& folder,
             Values& values, Plan& plan, std::ptrdiff_t earlier_requests) {
    Walker walker(group, loops, folder, values, plan, earlier_requests);
    walker.walk(group, outer, {});
    std::vector<Action>& actions = walker.actions;
    const auto sends = [&](bool once) {
        return std::ranges::any_of(actions,
                                   [&](const Action& each) { return each.step && each.once == once; });
    };
    // A thread that has nothing to repeat makes one pass.
    loops = sends(true) && !sends(false) ? 1 : walker.loops;
    for (Action& action : actions) {
        action.once = action.once && loops != 1;
    }
    Pass pass = pass_from(std::move(actions), values.report());
    pass.loops = loops;
    return pass;
}

} // namespace kneepoint::jmx
