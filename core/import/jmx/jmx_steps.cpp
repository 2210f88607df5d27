#include "core/import/jmx/jmx_steps.h"

#include "core/import/jmx/jmx_assertions.h"
#include "core/import/jmx/jmx_extractors.h"
#include "core/import/jmx/jmx_functions.h"
#include "core/import/jmx/jmx_request.h"
#include "core/import/jmx/jmx_variables.h"
#include "core/plan/given_names.h"
#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

Elements children_of(const Element& parent) {
    Elements all;
    for (const Element& child : parent.children) {
        all.push_back(&child);
    }
    return all;
}

bool is_for_each_round(const Element& element) {
    return element.role == Role::Source ||
           (element.role == Role::UserParameters && element["UserParameters.per_iteration"].text == "true");
}

} // namespace

Node if_step(const QString& condition, Steps then, const QString& name) {
    Node step{If{condition}, name, {Node{Branch()}, Node{Branch()}}};
    step.children.front().children = std::move(then);
    return step;
}

bool is_endless(const Node& step) {
    return step.enabled && step.as<Repeat>() != nullptr && step.as<Repeat>()->times == limits::rounds;
}

void append(Steps& steps, Steps more) {
    std::ranges::move(more, std::back_inserter(steps));
}

void Walker::set(const QString& state, const QString& script, Steps& steps) {
    values_.assign(state, script_term(script, Term::Type::Any));
    values_.flush(steps);
}

Steps Walker::pass() {
    Steps body = body_of(*crowd_.group, {.is_certain = !values_.is_in_setup});
    if (const QString index = index_variable(crowd_.group->name); values_.offer(index)) {
        const Term count = variable_term(values_.add_state("passes", 0));
        values_.assign(index, count);
        values_.assign(count.placeholder, script_term(count.script + " + 1", Term::Type::Number));
    }
    for (const QString& count : pass_resets_) {
        values_.assign(count, script_term("0", Term::Type::Number));
    }
    if (pass_skips_ > 0) {
        values_.assign(skip_state(), text_term(""));
    }
    Steps steps;
    values_.flush(steps);
    append(steps, std::move(body));
    return steps;
}

Position Walker::scope_of(const Elements& children, Position outer) {
    report_.spend(16 * (1 + std::ssize(children) + std::ssize(outer.configs) + std::ssize(outer.processors)));
    Elements configs;
    for (const Element* child : children) {
        if (child->role == Role::HttpConfig) {
            configs.push_back(child);
        } else if (child->role == Role::Other && child->type.endsWith("Timer")) {
            report_.unsupported(
                *child,
                QObject::tr("Kneepoint has no such timer. Without it, the load may differ from JMeter's."));
        } else if (child->role == Role::Other || child->role == Role::Group) {
            report_.leave_out(*child);
        } else if (!child->is_step() && !is_for_each_round(*child) && child->role != Role::Listener) {
            outer.processors.push_back(child);
        }
    }
    outer.configs.insert(outer.configs.begin(), configs.begin(), configs.end());
    return outer;
}

Walker::Inside Walker::enter(const Element& controller, const Position& outer) {
    Elements children = children_of(controller);
    if (&controller == crowd_.group) {
        // JMeter adds the test plan's own elements to the end of each group.
        std::ranges::copy_if(
            children_of(*crowd_.plan), std::back_inserter(children),
            [](const Element* each) { return each->role != Role::Group && !each->is_step(); });
    }
    Inside inside{scope_of(children, outer)};
    inside.position.parent = &controller;
    add_sources(children, inside.start);
    for (const Node& step : outer.is_certain ? inside.start : Steps()) {
        const QStringList names =
            step.as<NextRow>() != nullptr ? data_.columns_of(step.as<NextRow>()->data) : names_given_by(step);
        values_.surely_given.unite({names.begin(), names.end()});
    }
    std::ranges::copy_if(children, std::back_inserter(inside.children), &Element::is_step);
    return inside;
}

/// JMeter takes them from last to first, with those that are below the controller's own samplers.
void Walker::add_sources(const Elements& children, Steps& steps) {
    for (auto next = children.rbegin(); next != children.rend(); ++next) {
        const Element& child = **next;
        if (child.is_sampler()) {
            add_sources(children_of(child), steps);
        } else if (child.role == Role::Source && child.type.contains("CSV")) {
            values_.flush(steps);
            if (const auto step = data_.step_for(child)) {
                steps.push_back(*step);
            }
        } else if (const auto count = is_for_each_round(child) ? assign_next(child, values_) : std::nullopt) {
            pass_resets_ << *count;
        }
    }
    values_.flush(steps);
}

Steps Walker::sequence(Inside inside) {
    Steps steps = std::move(inside.start);
    const int skips = loop_skips_ + pass_skips_;
    for (const Element* child : inside.children) {
        if (!steps.empty() && is_endless(steps.back())) {
            report_.note(*child, QObject::tr("It follows a loop that never ends, so it is left out."));
            continue;
        }
        const bool may_be_skipped = loop_skips_ + pass_skips_ > skips;
        inside.position.is_certain = inside.position.is_certain && !may_be_skipped;
        Steps own = steps_of(*child, inside.position);
        if (may_be_skipped && !own.empty()) {
            steps.push_back(if_step('!' + variable_term(skip_state()).script, std::move(own)));
        } else {
            append(steps, std::move(own));
        }
    }
    return steps;
}

Steps Walker::steps_of(const Element& element, const Position& position) {
    // The budget also keeps the steps, of which each takes a kilobyte, within memory.
    if (!report_.spend(1024)) {
        return {};
    }
    return element.is_sampler() ? sampler(element, position) : controller(element, position);
}

void Walker::add_scripts(const Position& position, const char* kind, Steps& steps) {
    for (const Element* element : position.processors) {
        if (element->role == Role::Script && element->type.endsWith(kind) && report_.spend(1024)) {
            add_script(*element, values_, steps);
        } else if (element->role == Role::UserParameters && qstrcmp(kind, "PreProcessor") == 0) {
            assign_next(*element, values_);
        }
    }
    values_.flush(steps);
}

Steps Walker::sampler(const Element& element, const Position& outer) {
    const Position position = scope_of(children_of(element), outer);
    Steps steps;
    add_scripts(position, "PreProcessor", steps);
    add_scripts(position, "Timer", steps);
    timers_.add_waits(position.processors, position.visits, steps);
    if (element.type == "TestAction") {
        // It gives no sample, so nothing runs after it.
        add_action(element, position, steps);
        return steps;
    }
    if (element.role == Role::HttpSampler) {
        add_request(element, position, steps);
        return steps;
    }
    if (QStringList{"JSR223Sampler", "BeanShellSampler", "BSFSampler"}.contains(element.type)) {
        add_script(element, values_, steps);
    } else if (element.type != "DebugSampler") {
        report_.leave_out(element, QObject::tr("It is not an HTTP request, so it is left out."));
        return steps;
    }
    for (const Element& child : element.children) {
        if (child.role == Role::Extractor || child.role == Role::Assertion) {
            report_.leave_out(child, QObject::tr("Its sampler sends no request, so it is left out."));
        }
    }
    add_scripts(position, "PostProcessor", steps);
    add_scripts(position, "Assertion", steps);
    return steps;
}

void Walker::add_request(const Element& element, const Position& position, Steps& steps) {
    Node node{request_of(element, position.configs, values_.folder(), values_, plan_),
              values_.plain(element, element.name).value_or(element.name)};
    values_.flush(steps);
    for (const Element* config : position.configs) {
        read_config(*config, node);
    }
    for (const Element* extractor : position.processors) {
        if (extractor->role == Role::Extractor && report_.spend(400)) {
            add_extractor(*extractor, values_, node.request());
        }
    }
    Steps after;
    add_scripts(position, "PostProcessor", after);
    Steps checks = add_assertions(position.processors, values_, node.request());
    values_.flush(after);
    append(after, std::move(checks));
    add_scripts(position, "Assertion", after);
    if (values_.offer(last_sample_ok)) {
        report_.note(element, QObject::tr("This looks only at the status, and not at assertions."),
                     last_sample_ok);
        set(last_sample_ok, "response.status > 0 && response.status < 400", after);
    }
    steps.push_back(std::move(node));
    append(steps, std::move(after));
}

void Walker::read_config(const Element& config, Node& request) {
    if (config.type == "CookieManager" && cookie_manager_ == nullptr) {
        cookie_manager_ = &config;
    } else if (config.type == "CacheManager") {
        report_.note(
            config,
            QObject::tr(
                "Only embedded resources are cached, within a pass. A sampler's own request is always "
                "sent, and asks for the whole response."));
    } else if (config.type == "ResultAction" && config["OnError.action"].text.toInt() != 0) {
        request.continues = false;
        if (config["OnError.action"].text != "4") {
            report_.unsupported(
                config, QObject::tr("A failure ends the pass, and not the thread, the test or a loop."));
        }
    } else if (config.type == "DNSCacheManager") {
        for (const Property& host : config["DNSCacheManager.hosts"].items) {
            const auto setting = [&](const char* key) {
                return values_.plain(config, host[key].text).value_or("").remove(' ');
            };
            plan_.resolve[setting("StaticHost.Name").toLower()] = setting("StaticHost.Address").split(',');
        }
        if (!config["DNSCacheManager.servers"].items.empty() &&
            values_.flag(config, config["DNSCacheManager.isCustomResolver"])) {
            report_.unsupported(config,
                                QObject::tr("Its DNS servers are left out, so the system's are asked."));
        }
    }
}

void Walker::add_action(const Element& action, const Position& position, Steps& steps) {
    enum Action { Stop, Wait, StopNow, NextPass, NextRound, LeaveLoop };
    const int kind = action["ActionProcessor.action"].text.toInt();
    if (kind == Wait) {
        timers_.add_pause(action, action["ActionProcessor.duration"].text, steps);
        return;
    }
    const bool ends_thread = kind == Stop || kind == StopNow || (kind == LeaveLoop && !position.is_in_loop);
    const bool ends_test =
        ends_thread && kind != LeaveLoop && action["ActionProcessor.target"].text.toInt() != 0;
    if (ends_thread && !values_.is_in_setup) {
        steps.push_back({kneepoint::Stop{ends_test}, action.name});
        return;
    }
    if (ends_test || (ends_thread && crowd_.threads.loops != 1)) {
        report_.unsupported(action,
                            QObject::tr("In the set-up it ends the pass, and not the thread or the test."));
    }
    const bool ends_pass = ends_thread || kind == NextPass || !position.is_in_loop;
    ++(ends_pass ? pass_skips_ : loop_skips_);
    set(skip_state(), js_string(ends_pass ? "pass" : kind == NextRound ? "round" : "loop"), steps);
}

Steps Walker::controller(const Element& element, const Position& position) {
    using Method = Steps (Walker::*)(const Element&, const Position&);
    static const QHash<QString, Method> methods{{"GenericController", &Walker::body_of},
                                                {"RecordingController", &Walker::body_of},
                                                {"ModuleController", &Walker::body_of},
                                                {"IncludeController", &Walker::body_of},
                                                {"CriticalSectionController", &Walker::body_of},
                                                {"TransactionController", &Walker::transaction},
                                                {"IfController", &Walker::if_true},
                                                {"OnceOnlyController", &Walker::once_only},
                                                {"ThroughputController", &Walker::throughput},
                                                {"RandomController", &Walker::random_child},
                                                {"WeightedSwitchController", &Walker::random_child},
                                                {"InterleaveControl", &Walker::next_child},
                                                {"SwitchController", &Walker::named_child},
                                                {"RandomOrderController", &Walker::all_children},
                                                {"ParallelSampler", &Walker::all_children},
                                                {"LoopController", &Walker::counted_loop},
                                                {"WhileController", &Walker::while_loop},
                                                {"ForeachController", &Walker::each_loop},
                                                {"RunTime", &Walker::timed_loop}};
    if (element.type == "CriticalSectionController") {
        report_.unsupported(element, QObject::tr("Its steps are carried over with no lock."));
    } else if (!methods.contains(element.type)) {
        report_.leave_out(element);
        return {};
    }
    return (this->*methods.value(element.type))(element, position);
}

} // namespace kneepoint::jmx
