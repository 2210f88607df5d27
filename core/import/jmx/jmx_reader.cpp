#include "core/import/jmx/jmx_reader.h"

#include "core/base/format.h"
#include "core/import/curves.h"
#include "core/import/import_limits.h"
#include "core/import/jmx/jmx_data.h"
#include "core/import/jmx/jmx_load.h"
#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint {
namespace {

using namespace jmx;

bool is_setup(const Element& element) {
    return element.type == "SetupThreadGroup";
}

bool has_cookies_that_last(const Element& parent) {
    return std::ranges::any_of(parent.children, [](const Element& each) {
        return each.type == "CookieManager" && each["CookieManager.clearEachIteration"].text != "true";
    });
}

class PlanReader {
public:
    PlanReader(const Element& root, const QDir& folder, const NamedTexts& properties)
        : root_(root), folder_(folder), values_(properties, report_) {}

    Result<ImportedPlan> read() {
        // Zero means unset, until a sampler gives a timeout.
        plan_.timeout_s = 0;
        read_variables(root_, values_);
        if (const DataSource data = read_data(root_, folder_, values_); !data.file.isEmpty()) {
            plan_.data = {data};
        }
        read_groups();
        plan_.timeout_s = plan_.timeout_s > 0 ? plan_.timeout_s : Plan().timeout_s;
        if (requests_ == std::ssize(plan_.setup.children)) {
            add_blank_steps();
        }
        add_scenarios();
        plan_.variables = values_.finish(root_);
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
    void read_groups() {
        if (std::ranges::count(root_.children, Role::Group, &Element::role) > import_limits::thread_groups) {
            report_.refuse(root_, QObject::tr("It has more than %1 thread groups. Disable some.")
                                      .arg(import_limits::thread_groups));
        }
        const InScope scope = scope_within(root_, {}, report_);
        for (const bool setups : {true, false}) {
            for (const Element& child : root_.children) {
                if (is_setup(child) != setups || report_.fault()) {
                    continue;
                }
                if (child.role == Role::Group) {
                    read_group(child, scope);
                } else if (child.role == Role::Controller || child.is_sampler()) {
                    report_.leave_out(child, QObject::tr("It is in no thread group, so it is left out."));
                }
            }
        }
    }

    void read_group(const Element& element, const InScope& scope) {
        const auto threads = threads_of(element, values_);
        if (!threads) {
            report_.leave_out(element);
            return;
        }
        if (threads->count() == 0) {
            report_.note(element, QObject::tr("It runs no thread, so it is left out."));
            return;
        }
        const QSet<QString> known = values_.known;
        jmx::Group group{&element, *threads,
                         pass_of(element, threads->loops, scope, folder_, values_, plan_, requests_)};
        const std::vector<Node>& steps = group.pass.steps;
        requests_ += std::ssize(steps);
        if (is_setup(element) && threads->count() == 1 && group.pass.loops == 1) {
            for (Node step : steps) {
                step.request().think = {};
                step.once = false;
                plan_.setup.children.push_back(std::move(step));
            }
            report_.note(element, QObject::tr("It becomes the set-up, with no pauses. Unlike in JMeter, its "
                                              "values and cookies go to every VU."));
            return;
        }
        values_.known = known;
        groups_.push_back(std::move(group));
    }

    /// Gives each group a step with no URL, since its load is worth keeping even if no sampler can be
    /// imported.
    void add_blank_steps() {
        for (jmx::Group& group : groups_) {
            group.pass.steps.push_back({Request{.think = {group.pass.think_s, group.pass.think_s}}});
        }
        report_.note(
            root_,
            QObject::tr("It has no HTTP request. Each scenario has its load, and a step that needs a URL."));
    }

    void add_scenarios() {
        const bool in_turn = values_.flag(root_, root_["TestPlan.serialize_threadgroups"]);
        double start_s = 0;
        for (auto first = groups_.begin(); first != groups_.end() && !report_.fault();) {
            const auto end =
                in_turn ? first + 1 : std::find_if(first, groups_.end(), [&](const jmx::Group& each) {
                    return is_setup(*each.element) != is_setup(*first->element);
                });
            const std::span<const jmx::Group> together(first, end);
            double end_s = start_s;
            for (const jmx::Group& group : together) {
                end_s = std::max(end_s, add_scenario(group, together, start_s));
            }
            start_s = end_s;
            first = end;
        }
    }

    /// Returns the time by which the scenario has ended.
    double add_scenario(const jmx::Group& group, std::span<const jmx::Group> together, double start_s) {
        const Element& element = *group.element;
        GroupLoad load =
            group.pass.steps.empty() ? GroupLoad() : load_of(group, together, plan_.timeout_s, values_);
        if (load.profile.area() <= 0) {
            report_.note(element, QObject::tr("It sends no HTTP request, so it is left out."));
            return start_s;
        }
        if (start_s > 0) {
            load.profile = delayed(load.profile, start_s);
            report_.note(
                element,
                QObject::tr(
                    "It waits for the groups before it, so it starts at %1, where their profiles end.")
                    .arg(format_duration(start_s)));
        }
        points_ += std::ssize(load.profile.points());
        if (load.profile.duration_s() > limits::duration_s || points_ > limits::points / 2) {
            report_.refuse(
                element,
                QObject::tr(
                    "The load would last more than %1, or have more than %2 points. Shorten the schedules.")
                    .arg(format_duration(limits::duration_s), format_count(limits::points / 2)));
        }
        note_differences(group, load);
        plan_.scenarios.push_back({Scenario{make_load(load.unit, load.profile), load.loops},
                                   unique_name(element.name.isEmpty() ? element.type : element.name),
                                   load.steps});
        // In the open model, the last arrival still has its whole pass to run.
        return load.profile.duration_s() + (load.unit == Unit::Users ? 0 : group.pass.think_s);
    }

    QString unique_name(const QString& name) const {
        QString unique = name;
        for (int number = 2; std::ranges::count(plan_.scenarios, unique, &Node::name) > 0; ++number) {
            unique = name + ' ' + QString::number(number);
        }
        return unique;
    }

    void note_differences(const jmx::Group& group, const GroupLoad& load) {
        const Element& element = *group.element;
        const QString& on_error = element["ThreadGroup.on_sample_error"].text;
        const bool has_once = load.has_once();
        if (on_error.startsWith("stop") || (on_error != "startnextloop" && load.steps.size() > 1)) {
            report_.note(
                element,
                QObject::tr(
                    "A failed step ends that pass, and nothing else. In JMeter the action was \"%1\".")
                    .arg(on_error.isEmpty() ? "continue" : on_error.left(20)));
        }
        if (has_once && !plan_.data.empty()) {
            report_.note(
                element,
                QObject::tr(
                    "It has steps that are sent once, so each user keeps its data row for all its passes."));
        }
        if (!has_once && group.pass.loops != 1 &&
            (has_cookies_that_last(root_) || has_cookies_that_last(element))) {
            report_.note(element, QObject::tr("Each pass starts with no cookies, as a new visitor does."));
        }
        if (is_setup(element)) {
            report_.note(
                element,
                QObject::tr(
                    "It has several threads or loops, so it becomes a scenario, and counts in the figures."));
        }
    }

    const Element& root_;
    const QDir& folder_;
    Report report_;
    jmx::Values values_;
    Plan plan_{.scenarios = {}};
    /// In the groups read so far.
    std::ptrdiff_t requests_ = 0;
    /// Set-up groups come first.
    std::vector<jmx::Group> groups_;
    qint64 points_ = 0;
};

} // namespace

Result<ImportedPlan> read_jmx(const QString& xml, const QDir& folder, const NamedTexts& properties) {
    return read_tree(xml).and_then(
        [&](const Element& root) { return PlanReader(root, folder, properties).read(); });
}

} // namespace kneepoint
