#include "core/import/jmx/jmx_formula.h"
#include "core/import/jmx/jmx_operators.h"
#include "core/import/jmx/jmx_steps.h"
#include "core/plan/tree.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

Position uncertain(Position position, double share = 1) {
    position.is_certain = false;
    position.visits *= share;
    return position;
}

bool is_by_percent(const Element& element) {
    return element.type == "ThroughputController" && element["ThroughputController.style"].text == "1";
}

std::optional<double> percent_of(const Element& element, Values& values) {
    return values.number(element, element["ThroughputController.percentThroughput"].text, 100);
}

/// Whether a controller has several steps, of which "Ignore sub-controller blocks" would take one at a time.
bool is_block(const Element* element) {
    return !element->is_sampler() && std::ranges::count_if(element->children, &Element::is_step) > 1;
}

} // namespace

Steps Walker::transaction(const Element& element, const Position& position) {
    const QString name = values_.plain(element, element.name).value_or(element.name).trimmed();
    Node group{Group(), name.isEmpty() ? element.type : name, body_of(element, position)};
    // A transaction that never ends, or sends nothing, would have no figures.
    if (requests_in(group).empty() || is_endless(group.children.back())) {
        return std::move(group.children);
    }
    Elements in_scope = position.processors;
    for (const Element& child : element.children) {
        in_scope.push_back(&child);
    }
    for (const Element* each : in_scope) {
        const Element& child = *each;
        // JMeter checks a transaction's own time only where that is the sample.
        if (child.type != "DurationAssertion" ||
            !values_.flag(element, element["TransactionController.parent"])) {
            continue;
        }
        if (const auto most_ms = values_.number(child, child["DurationAssertion.duration"].text, 0);
            !most_ms) {
            report_.unsupported(child,
                                QObject::tr("It checks each request, and not the transaction's own time."));
        } else if (std::optional<double>& max_ms = std::get<Group>(group.content).max_ms; *most_ms > 0) {
            max_ms = std::min(*most_ms, max_ms.value_or(*most_ms));
        }
    }
    if (element["TransactionController.includeTimers"].text != "false" &&
        std::ranges::any_of(group.children, [](const Node& each) { return each.as<Pause>() != nullptr; })) {
        report_.note(element, QObject::tr("Its time leaves out the pauses, which JMeter includes."));
    }
    return {std::move(group)};
}

Steps Walker::if_true(const Element& element, const Position& position) {
    const std::vector<Term> source = values_.terms(element, element["IfController.condition"].text.trimmed());
    // Without "Interpret Condition as Variable Expression", the text is JavaScript.
    const auto condition = values_.flag(element, element["IfController.useExpression"]) ? joined(source)
                           : source.empty() || joined(source).value == ""
                               ? flag_term(false)
                               : expression_from(element, source, Dialect::JavaScript, values_);
    Steps steps;
    values_.flush(steps);
    const QString test = condition ? js_flag(*condition) : "false";
    Inside inside = enter(element, uncertain(position));
    Steps body;
    if (values_.flag(element, element["IfController.evaluateAll"]) && inside.children.size() > 1) {
        // The first child for which the condition fails ends the controller, so each holds the next.
        constexpr std::size_t deepest = 20;
        const std::size_t tested = std::min(inside.children.size(), deepest);
        std::vector<Steps> parts(tested);
        for (std::size_t i = 0; i < inside.children.size(); ++i) {
            append(parts[std::min(i, tested - 1)], steps_of(*inside.children[i], inside.position));
        }
        for (std::size_t i = tested - 1; i > 0; --i) {
            parts[i - 1].push_back(if_step(test, std::move(parts[i])));
        }
        if (inside.children.size() > deepest) {
            report_.note(
                element,
                QObject::tr("Its condition is tested again only for its first %1 children.").arg(deepest));
        }
        body = std::move(inside.start);
        append(body, std::move(parts.front()));
    } else {
        body = sequence(std::move(inside));
    }
    if (body.empty()) {
        return steps;
    }
    steps.push_back(if_step(test, std::move(body), element.name));
    if (!condition || !condition->is_whole) {
        report_.unsupported(element,
                            QObject::tr("Its condition is not carried over, so its step is disabled. Write "
                                        "the condition in JavaScript, and enable it."));
        steps.back().enabled = false;
        steps.back().description = element["IfController.condition"].text;
    }
    return steps;
}

Steps Walker::once_only(const Element& element, const Position& position) {
    Steps body = body_of(element, uncertain(position, 0));
    if (position.is_certain || body.empty()) {
        for (Node& step : body) {
            step.once = true;
        }
        return body;
    }
    const QString state = values_.add_state("done", 0);
    // Directly under a loop, it runs each time that the loop starts.
    if (QStringList{"LoopController", "WhileController", "ForeachController"}.contains(
            position.parent->type)) {
        loop_resets_ << state;
    }
    Steps steps;
    set(state, "1", steps);
    append(steps, std::move(body));
    return {if_step('!' + variable_term(state).script, std::move(steps), element.name)};
}

QString Walker::earlier_turns(bool is_per_user) {
    const QString state = values_.add_state("turns", 0);
    if (!is_per_user) {
        return "(counter(" + js_string(state) + ") - 1)";
    }
    return '(' +
           values_.assign(state, script_term(variable_term(state).script + " + 1", Term::Type::Number))
               .script +
           " - 1)";
}

Steps Walker::throughput(const Element& element, const Position& position) {
    const bool by_percent = is_by_percent(element);
    const auto percent = by_percent ? percent_of(element, values_) : 0;
    if (percent >= 100) {
        return body_of(element, position);
    }
    Steps body = body_of(element, uncertain(position, percent.value_or(50) / 100));
    if (body.empty()) {
        return {};
    }
    const QString earlier = earlier_turns(values_.flag(element, element["ThroughputController.perThread"]));
    const Term amount = values_.term(
        element,
        element[by_percent ? "ThroughputController.percentThroughput" : "ThroughputController.maxThroughput"]
            .text);
    Steps steps;
    values_.flush(steps);
    // JMeter draws nothing. It runs the children whenever (100 * runs + 50) / turns is below the percentage
    // p, which is at those turns n, from 0, at which (50 - n * p) modulo 100 is below p.
    const QString rest = js_number(operated(number_term(100), "-", amount, false));
    steps.push_back(if_step((by_percent ? "(50 + " + earlier + " * " + rest + ") % 100" : earlier) + " < " +
                                js_number(amount),
                            std::move(body), element.name));
    return steps;
}

Walker::Inside Walker::enter_choice(const Element& element, const Position& position) {
    const auto count = std::ranges::count_if(element.children, &Element::is_step);
    Inside inside =
        enter(element, uncertain(position, 1.0 / static_cast<double>(std::max<std::ptrdiff_t>(1, count))));
    if (element["InterleaveControl.style"].text == "0" && std::ranges::any_of(inside.children, is_block)) {
        report_.unsupported(
            element,
            QObject::tr("It takes a whole controller below it each time, and not one request of that."));
    }
    return inside;
}

Steps Walker::random_child(const Element& element, const Position& position) {
    Inside inside = enter_choice(element, position);
    // JMeter draws again while the child that it drew sends nothing, so the percentages act as weights.
    const bool has_percents =
        element.type == "RandomController" && std::ranges::all_of(inside.children, [&](const Element* each) {
            return is_by_percent(*each) && percent_of(*each, values_).has_value();
        });
    Node choice{Choose(), element.name};
    double total = 0;
    for (const Element* child : inside.children) {
        double weight = has_percents ? std::clamp(percent_of(*child, values_).value_or(0), 0.0, 100.0) : 1;
        for (const Property& row : element["Weights"].items) {
            if (report_.spend(1) && row.items.size() > 1 && row.items[0].text.trimmed() == child->name) {
                weight = values_.load_figure(element, row.items[1].text);
            }
        }
        total += weight;
        choice.children.push_back(
            {Branch{weight}, child->name,
             has_percents ? body_of(*child, inside.position) : steps_of(*child, inside.position)});
    }
    if (total > 0 && (has_percents || element.type != "RandomController")) {
        report_.note(
            element,
            QObject::tr(
                "It draws a child at random, with the children's percentages or weights as their odds."));
    }
    if (total > 0) {
        inside.start.push_back(std::move(choice));
    }
    return std::move(inside.start);
}

/// Adds the children as steps of which only the one at `index` runs.
void Walker::add_indexed(const Inside& inside, const QString& index, Steps& steps) {
    const QString state = values_.add_state("child", 0);
    set(state, index, steps);
    for (std::size_t i = 0; i < inside.children.size(); ++i) {
        if (Steps own = steps_of(*inside.children[i], inside.position); !own.empty()) {
            steps.push_back(
                if_step(variable_term(state).script + " === " + QString::number(i), std::move(own)));
        }
    }
}

Steps Walker::next_child(const Element& element, const Position& position) {
    Inside inside = enter_choice(element, position);
    Steps steps = std::move(inside.start);
    if (!inside.children.empty()) {
        // The misspelling is JMeter's.
        const QString earlier =
            earlier_turns(!values_.flag(element, element["InterleaveControl.accrossThreads"]));
        add_indexed(inside, earlier + " % " + QString::number(inside.children.size()), steps);
    }
    return steps;
}

Steps Walker::named_child(const Element& element, const Position& position) {
    Inside inside = enter_choice(element, position);
    Steps steps = std::move(inside.start);
    QStringList names;
    qsizetype fallback = -1;
    for (const Element* child : inside.children) {
        fallback = child->name.toLower() == "default" ? names.size() : fallback;
        names << js_string(child->name);
    }
    // A number that is out of range means the first child, and an unknown name the one that is called
    // "default".
    const Term selection = values_.term(element, element["SwitchController.value"].text);
    add_indexed(inside,
                QString(R"(((names, key) => /^\d*$/.test(key) ? (key < names.length ? Number(key) : 0) : )"
                        "names.includes(key) ? names.indexOf(key) : %1)([%2], %3.trim())")
                    .arg(QString::number(fallback), names.join(", "), js_text(selection)),
                steps);
    return steps;
}

Steps Walker::all_children(const Element& element, const Position& position) {
    Inside inside = enter(element, uncertain(position));
    Node all =
        element.type == "ParallelSampler" ? Node{Parallel(), element.name} : Node{Shuffle(), element.name};
    for (const Element* child : inside.children) {
        // A loop of one round keeps steps together, and is no transaction.
        if (Steps own = steps_of(*child, inside.position); own.size() > 1) {
            all.children.push_back({Repeat(), {}, std::move(own)});
        } else {
            append(all.children, std::move(own));
        }
    }
    if (values_.flag(element, element["LIMIT_MAX_THREAD_NUMBER"])) {
        report_.unsupported(element, QObject::tr("All its children run at once, with no limit."));
    }
    if (!all.children.empty()) {
        inside.start.push_back(std::move(all));
    }
    return std::move(inside.start);
}

} // namespace kneepoint::jmx
