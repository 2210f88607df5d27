#include "ui/journey/step_kinds.h"

#include "core/base/format.h"
#include "core/base/overloaded.h"
#include "ui/kit/typed_numbers.h"

namespace kneepoint {
namespace {

StepLook look_of_request(const Request& request) {
    const QString summary = brief_label_of({request}).section(' ', 1);
    switch (request.protocol) {
    case Protocol::WebSocket:
        return {"WS", colour::accent, summary,
                QObject::tr("Opens a WebSocket, and holds it while the steps within it run.")};
    case Protocol::Message:
        return {request.message.sends ? QObject::tr("SEND") : QObject::tr("AWAIT"), colour::accent, summary};
    case Protocol::Grpc:
        return {"GRPC", colour::accent, summary};
    case Protocol::Http:
        break;
    }
    return {request.method.left(8),
            !takes_body(request)         ? colour::good
            : request.method == "DELETE" ? colour::fault
                                         : colour::amber,
            brief_label_of({Request{.url = request.url}}).section(' ', 1)};
}

} // namespace

std::vector<StepKind> addable_steps() {
    const std::vector<Node> branches(2, Node{Branch()});
    const Node message{Request{.protocol = Protocol::Message, .message = {.await = Expect()}}};
    return {{QObject::tr("&Request"), {Request()}},
            {QObject::tr("&Pause"), {Pause{{1, 3}}}},
            {QObject::tr("&Set values"), {SetValues()}},
            {QObject::tr("Scrip&t"), {Script()}},
            {QObject::tr("&WebSocket"), {Request{.protocol = Protocol::WebSocket}, {}, {message}}, true},
            {QObject::tr("&Message on a WebSocket"), message},
            {QObject::tr("Call &by gRPC"), {Request{.protocol = Protocol::Grpc}}},
            {QObject::tr("&Chance: only some VUs"), {Chance{0.2}, {}, branches}, true},
            {QObject::tr("&If a condition holds"), {If(), {}, branches}},
            {QObject::tr("Choose &one of several"), {Choose(), {}, branches}},
            {QObject::tr("Poll &until a condition holds"), {Loop{.max = 20, .every_s = 1}}, true},
            {QObject::tr("R&epeat"), {Repeat{3}}},
            {QObject::tr("&For each item of a list"), {ForEach()}},
            {QObject::tr("&Group"), {Group(), QObject::tr("Group")}, true},
            {QObject::tr("In p&arallel"), {Parallel()}},
            {QObject::tr("In ran&dom order"), {Shuffle()}},
            {QObject::tr("&Keep a pace"), {Pace()}, true},
            {QObject::tr("&Next row of data"), {NextRow()}},
            {QObject::tr("&Leave, or end the run"), {Stop()}}};
}

StepLook look_of(const Node& node, const Node* parent) {
    const auto logic = [](const QString& badge, const QString& summary, const QString& purpose) {
        return StepLook{badge, colour::indigo, summary.simplified().left(200), purpose};
    };
    const auto seconds = [](const QString& number) { return QObject::tr("%1 s").arg(number); };
    return std::visit(
        Overloaded{
            [](const Request& request) { return look_of_request(request); },
            [&](const Pause& pause) {
                return logic(QObject::tr("PAUSE"),
                             pause.expression.isEmpty() ? seconds(with_local_mark(text_of(pause.length)))
                                                        : pause.expression,
                             QObject::tr("Waits, as a person who reads would. This is no latency."));
            },
            [&](const Pace& pace) {
                return logic(
                    QObject::tr("PACE"), seconds(format_number(pace.period_s)),
                    QObject::tr("Waits until this long after the last turn here, which caps the rate."));
            },
            [&](const SetValues& set) {
                QStringList names;
                std::ranges::transform(set.values, std::back_inserter(names), &NamedTexts::value_type::first);
                return logic(QObject::tr("SET"), names.join(", "),
                             QObject::tr("Gives values, which later steps use as ${name}."));
            },
            [&](const Script& script) {
                return logic(
                    QObject::tr("SCRIPT"), script.source.left(200),
                    QObject::tr(
                        "Runs JavaScript. Directly after a request, it is one of that request's checks."));
            },
            [&](const NextRow& next) {
                return logic(QObject::tr("ROW"), next.data,
                             QObject::tr("Takes the next row of a data file."));
            },
            [&](const Stop& stop) {
                return logic(QObject::tr("STOP"),
                             stop.ends_run ? QObject::tr("the run") : QObject::tr("this user"),
                             QObject::tr("Ends the VU with no failure, and its user leaves."));
            },
            [&](const If& test) {
                return logic(
                    QObject::tr("IF"), test.condition,
                    QObject::tr(
                        "Takes the steps under Then if the condition holds, and those under Else if not."));
            },
            [&](const Chance& chance) {
                return logic(
                    QObject::tr("CHANCE"), format_percent(chance.probability),
                    QObject::tr(
                        "This share of the VUs takes the steps under Then, and the rest those under Else."));
            },
            [&](const Choose&) {
                return logic(QObject::tr("CHOOSE"), QObject::tr("one branch"),
                             QObject::tr("Takes one of its branches at random, by their weights. Duplicate a "
                                         "branch for another."));
            },
            [&](const Repeat& repeat) {
                return logic(
                    QObject::tr("REPEAT"),
                    QObject::tr("%1 times")
                        .arg(repeat.expression.isEmpty() ? format_count(repeat.times) : repeat.expression),
                    QObject::tr("Takes the steps within it several times."));
            },
            [&](const Loop& loop) {
                return logic(loop.tests_first ? QObject::tr("WHILE") : QObject::tr("UNTIL"), loop.condition,
                             QObject::tr("Takes the steps within it again and again, for example to ask "
                                         "whether an order is ready."));
            },
            [&](const ForEach& each) {
                return logic(QObject::tr("EACH"), QObject::tr("%1 in %2").arg(each.item, each.list),
                             QObject::tr("Takes the steps within it once for each item of a list."));
            },
            [&](const Shuffle&) {
                return logic(QObject::tr("SHUFFLE"), QObject::tr("in random order"),
                             QObject::tr("Takes each step within it once, in a random order."));
            },
            [&](const Parallel&) {
                return logic(
                    QObject::tr("PARALLEL"), QObject::tr("all at once"),
                    QObject::tr("Takes the steps within it at the same time, and ends with the last."));
            },
            [&](const Group&) {
                return logic(QObject::tr("GROUP"), {},
                             QObject::tr("A transaction: the steps within it also get figures as a whole."));
            },
            [&](const Branch&) {
                return logic(
                    {}, label_of(node, *parent),
                    QObject::tr(
                        "One of the ways that a VU can take. New steps go into it while it is chosen."));
            },
            [&](const Scenario&) {
                return logic({}, QObject::tr("Each VU"),
                             QObject::tr("A VU (virtual user) is one visit. It takes these steps in order."));
            },
            [&](const Setup&) {
                return logic({}, QObject::tr("Set-up"),
                             QObject::tr("Steps here are taken before the load, to sign in. Their values and "
                                         "cookies go to the VUs."));
            }},
        node.content);
}

} // namespace kneepoint
