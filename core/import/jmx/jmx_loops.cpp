#include "core/import/jmx/jmx_functions.h"
#include "core/import/jmx/jmx_steps.h"
#include "core/plan/limits.h"
#include "core/plan/tree.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

Node while_step(const QString& condition, bool tests_first = true) {
    return {Loop{condition, tests_first, limits::rounds}};
}

bool takes_time(const Node& loop) {
    bool waits = false;
    visit_enabled(
        loop, [&](const Node& each) { waits = waits || each.is_request() || each.as<Pause>() != nullptr; });
    return waits;
}

/// Has the loop take a round only while `goes_on` holds.
void add_exit(Node& loop, const QString& goes_on) {
    if (is_endless(loop)) {
        loop.content = while_step(goes_on).content;
    } else if (auto* tested = std::get_if<Loop>(&loop.content)) {
        tested->condition =
            (tested->tests_first ? goes_on + " && " : '!' + goes_on + " || ") + tested->condition;
    } else {
        loop.children = {if_step(goes_on, std::move(loop.children))};
    }
}

} // namespace

Steps Walker::looped(const Element& element, Position position, Node loop, double rounds) {
    Steps steps;
    values_.flush(steps);
    // A function in a While Controller's condition may set a variable, each time that it is tested.
    const Steps before_test =
        loop.as<Loop>() != nullptr && element.type == "WhileController" ? steps : Steps();
    const QString index = index_variable(element.name);
    if (values_.offer(index)) {
        set(index, "0", steps);
    }
    position.is_certain = false;
    position.is_in_loop = true;
    position.visits *= rounds;
    const QStringList outer_resets = std::exchange(loop_resets_, {});
    const int outer_skips = std::exchange(loop_skips_, 0);
    const int pass_skips = pass_skips_;
    Steps body = body_of(element, position);
    for (const QString& state : std::exchange(loop_resets_, outer_resets)) {
        set(state, "0", steps);
    }
    const bool skips = std::exchange(loop_skips_, outer_skips) > 0 || pass_skips_ > pass_skips;
    if (body.empty()) {
        return steps;
    }
    const QString skip = skips ? variable_term(skip_state()).script : QString();
    const auto end_skip = [&](const char* reach, Steps& into) {
        set(skip_state(), skip + " === " + js_string(reach) + " ? \"\" : " + skip, into);
    };
    if (skips) {
        end_skip("round", body);
    }
    if (values_.offer(index)) {
        set(index, variable_term(variable_name(index)).script + " + 1", body);
    }
    append(body, before_test);
    loop.name = element.name;
    loop.children = std::move(body);
    if (skips) {
        add_exit(loop, "(!" + skip + ')');
    }
    if (loop.enabled && (loop.as<Loop>() != nullptr || is_endless(loop)) && !takes_time(loop)) {
        report_.unsupported(element, QObject::tr("Nothing in it sends or waits, so its step is disabled."));
        loop.enabled = false;
    }
    steps.push_back(std::move(loop));
    if (skips) {
        end_skip("loop", steps);
    }
    return steps;
}

Steps Walker::counted_loop(const Element& element, const Position& position) {
    const Term count = values_.term(element, element["LoopController.loops"].text.trimmed());
    if (count.value) {
        // JMeter takes what is no number for 0.
        const double rounds = number_in(count).value_or(0);
        const int times =
            rounds < 0 ? limits::rounds : static_cast<int>(std::min<double>(rounds, limits::rounds));
        return looped(element, position, {Repeat{times}}, times == limits::rounds ? 2 : times);
    }
    Node loop{.content = Repeat{.expression = js_number(count) + " || 0"}, .enabled = count.is_whole};
    if (!count.is_whole) {
        report_.unsupported(
            element,
            QObject::tr(
                "Its count is not carried over, so its step is disabled. Write the count, and enable it."));
    }
    return looped(element, position, loop, 2);
}

Steps Walker::while_loop(const Element& element, const Position& position) {
    const QString raw = element["WhileController.condition"].text.trimmed();
    const Term condition = values_.term(element, raw);
    const QString fixed = condition.value.value_or("?").trimmed().toLower();
    if (fixed.isEmpty() || fixed == "last") {
        const QString has_failed =
            '(' + js_text(values_.variable(element, last_sample_ok)) + " === \"false\")";
        return looped(element, position,
                      fixed.isEmpty() ? while_step(has_failed, false) : while_step('!' + has_failed), 2);
    }
    if (condition.value) {
        return looped(element, position, {Repeat{fixed == "false" ? 0 : limits::rounds}}, 2);
    }
    // Only "false" ends the loop.
    Node loop = while_step(condition.type == Term::Type::Flag
                               ? condition.script
                               : js_text(condition) + ".trim().toLowerCase() !== \"false\"");
    if (!condition.is_whole) {
        report_.unsupported(element,
                            QObject::tr("Its condition is not carried over, so its step is disabled. Write "
                                        "the condition in JavaScript, and enable it."));
        loop.enabled = false;
        loop.description = raw;
    }
    return looped(element, position, loop, 2);
}

Steps Walker::each_loop(const Element& element, const Position& position) {
    const auto raw = [&](const char* key) {
        return element[QString("ForeachController.") + key].text.trimmed();
    };
    const QString input = values_.plain(element, raw("inputVal")).value_or(raw("inputVal"));
    const bool has_separator = raw("useSeparator") != "false";
    const QString stem = input + (has_separator ? "_" : "");
    const Term start = values_.term(element, raw("startIndex"));
    const Term end = values_.term(element, raw("endIndex"));
    const auto matches = stem.endsWith('_') ? values_.list(stem.chopped(1)) : std::nullopt;
    QString list = matches ? matches->script : QString();
    if (!matches) {
        // The items are variables of their own, as far as they go without a gap.
        const int first = static_cast<int>(std::clamp(number_in(start).value_or(0), 0.0, 1000.0));
        QStringList items(first, "null");
        while (values_.is_defined(stem + QString::number(items.size() + 1)) && report_.spend(64)) {
            items << js_text(values_.variable(element, stem + QString::number(items.size() + 1)));
        }
        if (items.size() == first) {
            report_.unsupported(
                element, QObject::tr("Nothing that is carried over gives its items, so its list is empty."));
        }
        list = '[' + items.join(", ") + ']';
    }
    if (start.value != "" || end.value != "") {
        list += ".slice(" + js_number(start) + (end.value == "" ? "" : ", " + js_number(end)) + ')';
    } else if (matches) {
        list = matches->placeholder;
    }
    const QString item = values_.plain(element, raw("returnVal")).value_or("");
    return looped(element, position, {ForEach{list, values_.give(item.isEmpty() ? "item" : item)}}, 2);
}

Steps Walker::timed_loop(const Element& element, const Position& position) {
    const Term seconds = values_.term(element, element["RunTime.seconds"].text.trimmed());
    const Term end = values_.assign(
        values_.add_state("end_ms", 0),
        script_term("Date.now() + 1000 * (" + js_number(seconds) + " || 0)", Term::Type::Number));
    report_.note(element, QObject::tr("When its time is up, it finishes the round that it has begun."));
    return looped(element, position, while_step("Date.now() < " + end.script), 2);
}

} // namespace kneepoint::jmx
