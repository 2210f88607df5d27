#include "core/import/jmx/jmx_reader.h"

#include "core/base/format.h"
#include "core/import/curves.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_load.h"
#include "core/import/jmx/jmx_modules.h"
#include "core/import/jmx/jmx_variables.h"
#include "core/plan/limits.h"
#include "core/plan/mean_vu.h"
#include "core/plan/tree.h"

#include <QObject>

#include <cmath>

namespace kneepoint::jmx {
namespace {

bool sets_a_property(const Property& property) {
    return property.text.contains("__setProperty") || property.text.contains("props.put") ||
           std::ranges::any_of(property.items, sets_a_property);
}

bool shares_a_value(const Element& element) {
    return sets_a_property(element.properties) || std::ranges::any_of(element.children, shares_a_value);
}

class PlanReader {
public:
    PlanReader(const Element& root, const QDir& folder, const NamedTexts& properties, Survey earlier,
               Report report)
        : root_(root), report_(std::move(report)), values_(properties, std::move(earlier), folder, report_),
          data_(values_) {}

    void read() {
        define_variables(root_, values_);
        values_.flush(plan_.setup.children);
        for (const Element& child : root_.children) {
            if (child.is_step()) {
                report_.note(
                    child,
                    QObject::tr("It is in no thread group, so it is left out, as JMeter leaves it out."));
            }
        }
        const std::vector<std::vector<Crowd>> stages = stages_of_groups();
        for (const std::vector<Crowd>& stage : stages) {
            double end_s = start_s_;
            for (const Crowd& crowd : stage) {
                end_s = std::max(end_s, report_.fault() ? 0 : read_group(crowd));
            }
            start_s_ = end_s;
        }
    }

    bool is_over_budget() const { return report_.is_over_budget(); }

    Survey survey() {
        values_.survey().lacks_elements = report_.lacks_elements();
        return values_.survey();
    }

    Result<ImportedPlan> finish() {
        if (plan_.scenarios.empty() && !idle_.empty()) {
            plan_.scenarios = idle_;
            report_.note(
                root_,
                QObject::tr(
                    "It has no HTTP request. Each scenario has its load, and a step that needs a URL."));
        } else {
            note_defaults();
        }
        if (std::ssize(all_requests(plan_)) > limits::requests) {
            report_.refuse(
                root_,
                QObject::tr(
                    "With its modules written out, it has more than %1 requests. Disable a part of it.")
                    .arg(format_count(limits::requests)));
        }
        plan_.data = data_.sources();
        plan_.variables = values_.finish(root_);
        set_grace();
        if (report_.fault()) {
            return tl::unexpected(*report_.fault());
        }
        if (plan_.scenarios.empty()) {
            return bad_input(
                QObject::tr(
                    "The plan has no enabled thread group that can be carried over and starts a thread. %1")
                    .arg((report_.unsupported() + report_.notes()).mid(0, 5).join(' '))
                    .trimmed());
        }
        return ImportedPlan{
            .plan = plan_, .unsupported = report_.unsupported(), .notes = report_.notes(), .has_load = true};
    }

private:
    /// The groups in the order in which they start. Those of one stage run at the same time.
    std::vector<std::vector<Crowd>> stages_of_groups() {
        if (std::ranges::count(root_.children, Role::Group, &Element::role) > import_limits::thread_groups) {
            report_.refuse(root_, QObject::tr("It has more than %1 thread groups. Disable some.")
                                      .arg(import_limits::thread_groups));
        }
        is_serial_ = values_.flag(root_, root_["TestPlan.serialize_threadgroups"]);
        std::vector<std::vector<Crowd>> stages;
        for (const int phase : {0, 1, 2}) {
            stages.emplace_back();
            for (const Element& group : root_.children) {
                const int own_phase = group.type == "SetupThreadGroup"  ? 0
                                      : group.type == "PostThreadGroup" ? 2
                                                                        : 1;
                if (group.role != Role::Group || own_phase != phase || report_.fault()) {
                    continue;
                }
                const auto threads = threads_of(group, values_);
                if (!threads) {
                    report_.leave_out(group);
                } else if (threads->count() == 0) {
                    report_.note(group, QObject::tr("It runs no thread, so it is left out."));
                } else {
                    (is_serial_ ? stages.emplace_back() : stages.back())
                        .push_back({&root_, &group, *threads});
                    groups_left_ += 1;
                }
            }
        }
        for (std::vector<Crowd>& stage : stages) {
            double all_threads = 0;
            for (const Crowd& crowd : stage) {
                all_threads += crowd.threads.running.peak();
            }
            for (Crowd& crowd : stage) {
                crowd.all_threads = all_threads;
            }
        }
        return stages;
    }

    /// Whether the group is a short preparation, with nothing but others of that kind before it.
    bool prepares(const Crowd& crowd) const {
        constexpr double most_passes = 100;
        const double passes = crowd.threads.count() * crowd.threads.loops.value_or(INFINITY);
        const bool is_setup = crowd.group->type == "SetupThreadGroup";
        return groups_left_ > 0 && start_s_ == 0 && !crowd.threads.arrivals &&
               (is_setup ? passes <= most_passes : is_serial_ && passes == 1 && shares_a_value(*crowd.group));
    }

    /// Returns the time by which the group has ended.
    double read_group(const Crowd& crowd) {
        const Element& group = *crowd.group;
        --groups_left_;
        values_.group_name = group.name;
        values_.is_in_setup = prepares(crowd);
        values_.uses_user_number = false;
        values_.ends_with_rows = false;
        values_.surely_given.clear();
        Walker walker(crowd, values_, data_, plan_);
        Steps steps = walker.pass();
        if (values_.is_in_setup && (crowd.threads.count() == 1 || !values_.uses_user_number)) {
            add_to_setup(crowd, std::move(steps));
            return start_s_;
        }
        const bool sends =
            std::ranges::any_of(steps, [](const Node& each) { return !requests_in(each).empty(); });
        if (!sends) {
            // Its load is worth keeping if no group has a request.
            steps.push_back({Request()});
        }
        GroupLoad load = load_of(crowd, std::move(steps), walker.timers(), plan_.timeout_s, values_);
        if (curve_of(load.load).area() <= 0) {
            report_.note(group, QObject::tr("Its load is zero, so it is left out."));
            return start_s_;
        }
        const double end_s = start_s_ + load.end_s;
        Node scenario = scenario_of(group, walker, std::move(load));
        (sends ? plan_.scenarios : idle_).push_back(std::move(scenario));
        if (!sends) {
            idle_groups_.push_back(&group);
        }
        return sends ? end_s : start_s_;
    }

    QString action_on_failure(const Element& group) {
        return values_.at_start(group, group["ThreadGroup.on_sample_error"].text).value_or("");
    }

    bool continues_after_failure(const Element& group) {
        const QString action = action_on_failure(group);
        return !action.startsWith("stop") && action != "startnextloop";
    }

    void add_to_setup(const Crowd& crowd, Steps steps) {
        const int passes = static_cast<int>(crowd.threads.count() * crowd.threads.loops.value_or(1));
        if (passes > 1 && !steps.empty()) {
            steps = {Node{Repeat{passes}, crowd.group->name, std::move(steps)}};
        }
        if (continues_after_failure(*crowd.group)) {
            for (Node& step : steps) {
                step.continues = step.continues.value_or(true);
            }
        }
        append(plan_.setup.children, std::move(steps));
        report_.note(*crowd.group,
                     QObject::tr("It becomes the set-up, which makes its passes one after another. Unlike in "
                                 "JMeter, its variables and cookies go to every VU."));
    }

    bool keeps_cookies(const Element& group, const Element* manager, const GroupLoad& load) {
        if (manager == nullptr) {
            if (std::ssize(requests_in(Node{Group(), {}, load.steps})) > 1) {
                report_.note(
                    group,
                    QObject::tr("It has no Cookie Manager, but a VU sends back the cookies that it gets."));
            }
            return false;
        }
        const bool clears = values_.flag(*manager, (*manager)["CookieManager.controlledByThreadGroup"])
                                ? group["ThreadGroup.same_user_on_next_iteration"].text == "false"
                                : values_.flag(*manager, (*manager)["CookieManager.clearEachIteration"]);
        if (clears && !load.is_inner_loop && std::ranges::any_of(load.steps, &Node::once)) {
            report_.note(
                group,
                QObject::tr(
                    "It has steps that are taken once, so its cookies are not cleared between passes."));
        }
        return (!clears || load.is_inner_loop) && load.loops != 1 && unit_of(load.load) == Unit::Users;
    }

    Node scenario_of(const Element& group, const Walker& walker, GroupLoad load) {
        Profile& curve = curve_of(load.load);
        if (group.type == "PostThreadGroup" && may_end_early()) {
            report_.unsupported(group,
                                QObject::tr("It does not run if the test is stopped before it starts."));
        }
        if (start_s_ > 0) {
            curve = delayed(curve, start_s_);
            report_.note(
                group,
                QObject::tr("It starts at %1, when the groups before it have ended if no response takes more "
                            "than a second.")
                    .arg(format_duration(start_s_)));
        }
        points_ += std::ssize(curve.points());
        if (curve.duration_s() > limits::duration_s || points_ > limits::points / 2) {
            report_.refuse(
                group,
                QObject::tr(
                    "The load would last more than %1, or have more than %2 points. Shorten the schedules.")
                    .arg(format_duration(limits::duration_s), format_count(limits::points / 2)));
        }
        curves_end_s_ = std::max(curves_end_s_, curve.duration_s());
        last_step_s_ = std::max(last_step_s_, curve.duration_s() + load.overrun_s);
        has_users_ = has_users_ || unit_of(load.load) == Unit::Users;
        const bool has_cookies = keeps_cookies(group, walker.cookie_manager(), load);
        const bool are_users = unit_of(load.load) == Unit::Users;
        const QString action = action_on_failure(group);
        using After = Scenario::AfterFailure;
        return {.content = Scenario{.share = load.load,
                                    .loops = load.loops,
                                    .keeps_cookies = has_cookies,
                                    .starts_together = are_users,
                                    .after_failure = action.startsWith("stoptest")         ? After::EndRun
                                                     : action == "stopthread" && are_users ? After::Leave
                                                                                           : After::NextPass},
                .name = unique_name(group.name.isEmpty() ? group.type : group.name),
                .children = std::move(load.steps),
                .continues = continues_after_failure(group) ? std::optional(true) : std::nullopt};
    }

    bool may_end_early() const {
        bool found = false;
        visit_enabled(plan_, [&](const Node& node) {
            found = found || node.content == decltype(node.content)(Stop{true}) ||
                    (node.as<Scenario>() != nullptr &&
                     node.scenario().after_failure == Scenario::AfterFailure::EndRun);
        });
        return found;
    }

    QString unique_name(const QString& name) {
        QString unique = name;
        for (int number = 2; names_.contains(unique); ++number) {
            unique = name + ' ' + QString::number(number);
        }
        names_ << unique;
        return unique;
    }

    /// JMeter stops a thread within its pass when its time is up, but lets one with no duration finish.
    void set_grace() {
        constexpr double default_grace_s = 60;
        const double grace_s = std::min(std::ceil(last_step_s_ - curves_end_s_), limits::duration_s);
        if (has_users_ || grace_s > default_grace_s) {
            plan_.grace_s = grace_s;
        }
    }

    void note_defaults() {
        for (const Element* group : idle_groups_) {
            report_.note(*group, QObject::tr("It sends no HTTP request, so it is left out."));
        }
        if (std::ranges::any_of(all_requests(plan_),
                                [](const Node* each) { return !each->request().timeout_s; })) {
            report_.note(root_, QObject::tr("A request with no timeout of its own waits for %1, and not for "
                                            "ever. Certificates are checked.")
                                    .arg(format_duration(plan_.timeout_s)));
        }
    }

    const Element& root_;
    Report report_;
    Values values_;
    DataSets data_;
    Plan plan_{.scenarios = {}};
    /// The groups that send no request, and their scenarios.
    Elements idle_groups_;
    std::vector<Node> idle_;
    QSet<QString> names_;
    bool is_serial_ = false;
    bool has_users_ = false;
    int groups_left_ = 0;
    /// When the stage at hand starts.
    double start_s_ = 0;
    double curves_end_s_ = 0;
    double last_step_s_ = 0;
    qint64 points_ = 0;
};

Result<ImportedPlan> plan_from(const Element& tree, const QDir& folder, const NamedTexts& properties) {
    Report report;
    const Element root = with_modules(tree, folder, report);
    // The first reading finds what steps give. That decides what the second one takes for constant, and which
    // names it looks up, so only the third knows all that is given and used.
    Survey survey;
    for (int reading = 0; reading < 2; ++reading) {
        PlanReader reader(root, folder, properties, std::move(survey), report);
        reader.read();
        if (reader.is_over_budget()) {
            return reader.finish();
        }
        survey = reader.survey();
    }
    PlanReader reader(root, folder, properties, std::move(survey), report);
    reader.read();
    return reader.finish();
}

} // namespace
} // namespace kneepoint::jmx

namespace kneepoint {

Result<ImportedPlan> read_jmx(const QString& xml, const QDir& folder, const NamedTexts& properties) {
    return jmx::read_tree(xml).and_then(
        [&](const jmx::Element& tree) { return jmx::plan_from(tree, folder, properties); });
}

} // namespace kneepoint
