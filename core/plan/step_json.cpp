#include "core/plan/step_json.h"

#include "core/base/json_parser.h"
#include "core/plan/json_writer.h"
#include "core/plan/limits.h"
#include "core/plan/request_json.h"

#include <QObject>

namespace kneepoint {
namespace {

/// Reads what is particular to one kind of step.
class StepReader {
public:
    StepReader(JsonReader& reader, const QDir& folder, Node& node)
        : reader_(reader), folder_(folder), node_(node) {}

    void request() { node_.content = read_request(reader_, folder_); }

    void websocket() { with_steps(read_websocket(reader_)); }
    void message() { node_.content = read_message(reader_); }
    void grpc_call() { node_.content = read_grpc_call(reader_, folder_); }

    void pause() {
        node_.content = reader_.value("pause_s").is_text() ? Pause{.expression = *reader_.text("pause_s")}
                                                           : Pause{read_think(reader_, "pause_s")};
    }

    void pace() {
        node_.content =
            Pace{reader_.number("pace_s").value_or(0), reader_.choice("among", {"user", "all"}) == 1,
                 reader_.text("clock").value_or("")};
    }

    void set() {
        SetValues set;
        for (const Value::Member& member : reader_.pairs("set")) {
            set.values.emplace_back(member.name, member.value.text());
        }
        node_.content = set;
    }

    void script() {
        QStringList lines;
        std::ranges::transform(as_list(reader_.value("script")), std::back_inserter(lines), &Value::text);
        node_.content = Script{lines.join('\n')};
    }

    void next_row() { node_.content = NextRow{reader_.text("next_row").value_or("")}; }
    void stop() { node_.content = Stop{reader_.choice("stop", {"user", "run"}) == 1}; }
    void condition() { with_branches(If{reader_.value("if").text()}); }
    void chance() { with_branches(Chance{reader_.number("chance").value_or(0)}); }

    void choose() {
        node_.content = Choose();
        for (const Value& given : reader_.list("choose")) {
            JsonReader branch = reader_.child(given, QString("choose[%1]").arg(node_.children.size()));
            node_.children.push_back({.content = Branch{branch.number("weight").value_or(1)},
                                      .name = branch.text("name").value_or(""),
                                      .children = read_step_list(branch, "requests", folder_),
                                      .description = branch.text("description").value_or(""),
                                      .enabled = branch.flag("enabled").value_or(true)});
            branch.refuse_unknown_keys();
        }
    }

    void repeat() {
        with_steps(reader_.value("repeat").is_text() ? Repeat{.expression = *reader_.text("repeat")}
                                                     : Repeat{reader_.integer("repeat").value_or(0)});
    }

    void until() { loop("until", false); }
    void while_loop() { loop("while", true); }
    void for_each() {
        with_steps(ForEach{reader_.value("for_each").text(), reader_.text("as").value_or(ForEach().item)});
    }
    void shuffle() { with_steps(Shuffle(), "shuffle"); }
    void parallel() { with_steps(Parallel(), "parallel"); }

    void group() {
        if (!node_.name.isEmpty()) {
            reader_.warn_unused("name", QObject::tr(R"("group" gives a group's name)"));
        }
        node_.name = reader_.text("group").value_or("");
        with_steps(Group{reader_.number("max_ms")});
    }

private:
    void loop(const char* key, bool tests_first) {
        with_steps(Loop{reader_.value(key).text(), tests_first, reader_.integer("max").value_or(Loop().max),
                        reader_.number("every_s").value_or(0)});
    }

    void with_steps(const auto& content, const char* key = "requests") {
        node_.content = content;
        node_.children = read_step_list(reader_, key, folder_);
    }

    void with_branches(const auto& content) {
        node_.content = content;
        for (const char* key : {"then", "else"}) {
            node_.children.push_back({Branch(), {}, read_step_list(reader_, key, folder_)});
        }
    }

    JsonReader& reader_;
    const QDir& folder_;
    Node& node_;
};

/// The key that marks each kind of step.
constexpr std::array<std::pair<const char*, void (StepReader::*)()>, 21> step_kinds{
    {{"url", &StepReader::request},      {"websocket", &StepReader::websocket},
     {"send", &StepReader::message},     {"await", &StepReader::message},
     {"grpc", &StepReader::grpc_call},   {"pause_s", &StepReader::pause},
     {"pace_s", &StepReader::pace},      {"set", &StepReader::set},
     {"script", &StepReader::script},    {"next_row", &StepReader::next_row},
     {"stop", &StepReader::stop},        {"if", &StepReader::condition},
     {"chance", &StepReader::chance},    {"choose", &StepReader::choose},
     {"repeat", &StepReader::repeat},    {"until", &StepReader::until},
     {"while", &StepReader::while_loop}, {"for_each", &StepReader::for_each},
     {"shuffle", &StepReader::shuffle},  {"parallel", &StepReader::parallel},
     {"group", &StepReader::group}}};

Node read_step(JsonReader reader, const QDir& folder) {
    Node node{.name = reader.text("name").value_or(""),
              .description = reader.text("description").value_or(""),
              .enabled = reader.flag("enabled").value_or(true),
              .once = reader.flag("once").value_or(false),
              .continues = read_continues(reader)};
    const auto* kind = &step_kinds.front();
    QStringList marks;
    for (const auto& each : step_kinds) {
        if (reader.has(each.first) && (marks.isEmpty() || each.second != kind->second)) {
            kind = &each;
            marks << each.first;
        }
    }
    if (marks.size() > 1) {
        reader.refuse(marks[1], QObject::tr(R"(A step cannot have both "%1" and "%2". Make two steps of it.)")
                                    .arg(marks[0], marks[1]));
    }
    (StepReader(reader, folder, node).*kind->second)();
    reader.refuse_unknown_keys();
    return node;
}

Value write_step(const Node& node, const QDir& folder);

/// Writes what is particular to one kind of step.
struct StepWriter {
    using Object = Value::Object;

    const Node& node;
    const QDir& folder;

    Object operator()(const Request& request) const {
        const Object object = write_request(request, folder);
        return request.protocol == Protocol::WebSocket ? with_steps(object) : object;
    }
    Object operator()(const Pause& pause) const {
        return {{"pause_s", !pause.expression.isEmpty() ? pause.expression
                            : pause.length == Think()   ? 0
                                                        : write_think(pause.length)}};
    }
    Object operator()(const Pace& pace) const {
        return without_empty(
            {{"pace_s", pace.period_s}, {"among", pace.is_shared ? "all" : ""}, {"clock", pace.clock}});
    }
    Object operator()(const SetValues& set) const { return {{"set", write_named_texts(set.values)}}; }
    Object operator()(const Script& script) const {
        return {{"script",
                 script.source.contains('\n') ? Value(list_of(script.source.split('\n'))) : script.source}};
    }
    Object operator()(const NextRow& next) const { return {{"next_row", next.data}}; }
    Object operator()(const Stop& stop) const { return {{"stop", stop.ends_run ? "run" : "user"}}; }
    Object operator()(const Branch& branch) const { return with_steps({{"weight", branch.weight}}); }
    Object operator()(const If& test) const { return with_branches({"if", test.condition}); }
    Object operator()(const Chance& chance) const { return with_branches({"chance", chance.probability}); }
    Object operator()(const Choose& /*choose*/) const { return {{"choose", write_steps(node, folder)}}; }
    Object operator()(const Repeat& repeat) const {
        return with_steps(
            {{"repeat", repeat.expression.isEmpty() ? Value(repeat.times) : repeat.expression}});
    }
    Object operator()(const Loop& loop) const {
        Object object = without_empty({{"max", loop.max}, {"every_s", unless_default(loop.every_s, 0.0)}});
        object.insert(object.begin(), {loop.tests_first ? "while" : "until", loop.condition});
        return with_steps(object);
    }
    Object operator()(const ForEach& each) const {
        return with_steps({{"for_each", each.list}, {"as", each.item}});
    }
    Object operator()(const Shuffle& /*shuffle*/) const { return {{"shuffle", write_steps(node, folder)}}; }
    Object operator()(const Parallel& /*parallel*/) const {
        return {{"parallel", write_steps(node, folder)}};
    }
    Object operator()(const Group& group) const {
        Object object = without_empty({{"max_ms", or_null(group.max_ms)}});
        object.insert(object.begin(), {"group", node.name});
        return with_steps(object);
    }
    // Neither is a step.
    Object operator()(const Scenario& /*scenario*/) const { return {}; }
    Object operator()(const Setup& /*setup*/) const { return {}; }

    Object with_steps(Object object) const {
        object.push_back({"requests", write_steps(node, folder)});
        return object;
    }

    Object with_branches(const Value::Member& mark) const {
        Object object = without_empty({{"then", write_steps(node.children.at(0), folder)},
                                       {"else", write_steps(node.children.at(1), folder)}});
        object.insert(object.begin(), mark);
        return object;
    }
};

Value write_step(const Node& node, const QDir& folder) {
    Value::Object object = without_empty({{"name", node.as<Group>() != nullptr ? QString() : node.name},
                                          {"description", node.description},
                                          {"enabled", unless_default(node.enabled, true)},
                                          {"once", unless_default(node.once, false)},
                                          {"on_failure", write_continues(node)}});
    std::ranges::move(std::visit(StepWriter{node, folder}, node.content), std::back_inserter(object));
    return object;
}

} // namespace

std::vector<Node> read_step_list(JsonReader& reader, const char* key, const QDir& folder) {
    const Value::List& given = reader.list(key);
    if (given.size() > limits::steps) {
        reader.refuse(key, QObject::tr("A plan may have %1 steps, of which %2 are requests.")
                               .arg(limits::steps)
                               .arg(limits::requests));
    }
    std::vector<Node> steps;
    for (std::size_t i = 0; i < given.size() && !reader.has_failed(); ++i) {
        steps.push_back(read_step(reader.child(given[i], QString("%1[%2]").arg(key).arg(i)), folder));
    }
    return steps;
}

Value write_steps(const Node& parent, const QDir& folder) {
    return list_of(parent.children, [&](const Node& child) { return write_step(child, folder); });
}

QString steps_to_json(std::vector<Node> steps) {
    return to_json(write_steps({Group(), {}, std::move(steps)}, QDir::root()), JsonLayout::Indented);
}

Result<std::vector<Node>> steps_from_json(const QString& text) {
    return parse_ordered_json(text).and_then([](const Value& given) -> Result<std::vector<Node>> {
        const Value holder =
            Value::Object{{"requests", given.is_list() ? given.items() : Value::List{given}}};
        ReadLog log;
        JsonReader reader(holder, {}, log);
        std::vector<Node> steps = read_step_list(reader, "requests", QDir::root());
        if (log.first_error) {
            return tl::unexpected(*log.first_error);
        }
        return steps;
    });
}

std::optional<bool> read_continues(JsonReader& reader) {
    const auto choice = reader.choice("on_failure", {"stop", "continue"});
    return choice ? std::optional(*choice == 1) : std::nullopt;
}

Value write_continues(const Node& node) {
    return !node.continues ? "" : *node.continues ? "continue" : "stop";
}

} // namespace kneepoint
