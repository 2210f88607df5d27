#include "core/plan/node.h"

#include "core/base/format.h"
#include "core/base/overloaded.h"
#include "core/plan/masking.h"

#include <QObject>

namespace kneepoint {

namespace {

/// A word that says what kind of message this is. The rest of a message may be private.
QString kind_of_message(const QString& text) {
    static const QRegularExpression kind(
        R"re((?|^\s*([A-Za-z_]{1,12})(?:\s|$)|^\d+\["([A-Za-z_.:/ -]{1,30})"|)re"
        R"re("(?:type|op|action|event|method|command|cmd)"\s*:\s*"([A-Za-z_.:/-]{1,30})"))re");
    return kind.match(text.left(2000)).captured(1);
}

QString heading_of(const Request& request) {
    if (request.protocol != Protocol::Message) {
        return verb_of(request) + ' ' + request.url.trimmed();
    }
    const Expect awaited = request.message.await.value_or(Expect());
    const QString kind = kind_of_message(request.message.sends   ? body_text_of(request)
                                         : !awaited.json.empty() ? awaited.json.front().second
                                                                 : awaited.contains.value(0));
    return (request.message.sends ? QObject::tr("Send %1") : QObject::tr("Await %1"))
        .arg(kind.isEmpty() ? QObject::tr("a message") : kind);
}

QString what_it_does(const Node& node) {
    const auto short_form = [](const QString& expression) { return expression.simplified().left(200); };
    return std::visit(
        Overloaded{
            [](const Request& request) { return heading_of(request); },
            [&](const Pause& pause) {
                return QObject::tr("Pause %1 s")
                    .arg(pause.expression.isEmpty() ? text_of(pause.length) : short_form(pause.expression));
            },
            [](const Pace& pace) {
                return QObject::tr("Pace to one in %1 s").arg(plain_number(pace.period_s));
            },
            [](const SetValues& set) {
                QStringList names;
                std::ranges::transform(set.values, std::back_inserter(names), &NamedTexts::value_type::first);
                return QObject::tr("Set %1").arg(names.join(", "));
            },
            [](const Script&) { return QObject::tr("Script"); },
            [](const NextRow& next) { return QObject::tr("Next row of %1").arg(next.data); },
            [](const Stop& stop) {
                return stop.ends_run ? QObject::tr("End the run") : QObject::tr("The user leaves");
            },
            [&](const If& test) { return QObject::tr("If %1").arg(short_form(test.condition)); },
            [](const Chance& chance) {
                return QObject::tr("With a chance of %1%").arg(plain_number(100 * chance.probability));
            },
            [](const Choose&) { return QObject::tr("Choose one"); },
            [&](const Repeat& repeat) {
                return QObject::tr("Repeat %1 times")
                    .arg(repeat.expression.isEmpty() ? QString::number(repeat.times)
                                                     : short_form(repeat.expression));
            },
            [&](const Loop& loop) {
                return (loop.tests_first ? QObject::tr("While %1") : QObject::tr("Until %1"))
                    .arg(short_form(loop.condition));
            },
            [&](const ForEach& each) {
                return QObject::tr("For each %1 in %2").arg(each.item, short_form(each.list));
            },
            [](const Shuffle&) { return QObject::tr("In random order"); },
            [](const Parallel&) { return QObject::tr("In parallel"); },
            [](const auto&) { return QString(); }},
        node.content);
}

} // namespace

QString written_label_of(const Node& node) {
    return node.name.isEmpty() ? what_it_does(node) : node.name;
}

QString label_of(const Node& branch, const Node& parent) {
    const std::ptrdiff_t place = &branch - parent.children.data();
    return !branch.name.isEmpty() || branch.as<Branch>() == nullptr ? label_of(branch)
           : parent.as<Choose>() != nullptr                         ? QObject::tr("Branch %1").arg(place + 1)
           : place == 0                                             ? QObject::tr("Then")
                                                                    : QObject::tr("Else");
}

QString label_of(const Node& node) {
    constexpr qsizetype longest = 2000;
    return shareable(written_label_of(node).left(longest));
}

QString brief_label_of(const Node& node) {
    if (!node.name.isEmpty() || !node.is_request() || node.speaks(Protocol::Message)) {
        return label_of(node).simplified();
    }
    const Request& request = node.request();
    const QString path = request.url.mid(origin_of(request).size());
    return label_of({Request{.method = request.method,
                             .url = path.isEmpty() ? "/" : path,
                             .protocol = request.protocol}})
        .simplified();
}

} // namespace kneepoint
