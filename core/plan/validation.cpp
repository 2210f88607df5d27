#include "core/plan/validation.h"

#include "core/base/format.h"
#include "core/plan/data_json.h"
#include "core/plan/limits.h"
#include "core/plan/parts.h"
#include "core/plan/plan_load.h"
#include "core/plan/plan_texts.h"
#include "core/plan/script_syntax.h"
#include "core/plan/template_syntax.h"
#include "core/plan/tree.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

Result<> check_range(std::optional<double> value, double min, double max) {
    if (value && !(*value >= min && *value <= max)) {
        return bad_input(QObject::tr("%1 is out of range. Use a value from %2 to %3.")
                             .arg(QString::number(*value, 'g', 12), plain_number(min), plain_number(max)));
    }
    return {};
}

bool is_ip_address(const QString& text) {
    // QHostAddress would also take a bare number, or a short form such as 127.1.
    return !QHostAddress(text).isNull() && text.contains(QRegularExpression(R"(:|\..*\..*\.)"));
}

class Validator {
public:
    explicit Validator(const Plan& plan) : plan_(plan) {}

    Validator& settings() {
        if (load_requests(plan_).empty() || std::ssize(all_requests(plan_)) > limits::requests) {
            add({}, "requests",
                QObject::tr("A plan needs from 1 to %1 requests, each with a url.").arg(limits::requests));
        }
        int steps = 0;
        visit_enabled(plan_, [&](const Node& node) {
            std::visit([&](const auto& content) { check_node(node, content); }, node.content);
            check_scripts(node);
            ++steps;
        });
        if (steps > limits::steps || blocks_of(plan_).size() > limits::blocks) {
            add({}, "requests",
                QObject::tr("A plan may have %1 steps, of which %2 are conditions or loops.")
                    .arg(limits::steps)
                    .arg(limits::blocks / 2));
        }
        check_values();
        add({}, "headers", check_headers(plan_.headers));
        add({}, "grace_s", check_range(plan_.grace_s, 0, limits::duration_s));
        add({}, "timeout_s", check_range(plan_.timeout_s, limits::min_timeout_s, limits::timeout_s));
        add({}, "expected_rate", check_range(plan_.expected_rate, 0.001, limits::rate_per_s));
        add({}, "threads", check_range(plan_.threads, 1, limits::threads));
        add({}, "max_connections", check_range(plan_.max_connections, 1, limits::connections));
        add({}, "warmup_s", check_range(plan_.warmup_s, 0, limits::duration_s));
        check_connections();
        check_monitors();
        return thresholds();
    }

    Validator& thresholds() {
        if (std::ssize(plan_.thresholds) > limits::thresholds) {
            add({}, "thresholds",
                QObject::tr("There are too many thresholds. Use at most %1.").arg(limits::thresholds));
            return *this;
        }
        for (const Threshold& threshold : plan_.thresholds) {
            add({}, "thresholds",
                check_threshold(threshold)
                    .and_then([&] { return check_target(threshold.step); })
                    .and_then([&] { return check_figure(threshold); }));
        }
        return *this;
    }

    Validator& profiles() {
        is_about_load_ = true;
        for (const LoadStream& stream : load_streams(plan_)) {
            const Result<> checked = check_points(stream.profile.points()).and_then([&] {
                return stream.closed ? check_has_users(stream.profile) : check_has_load(stream.profile);
            });
            if (!checked) {
                const Node* owner = stream.scenario ? &plan_.scenarios[*stream.scenario] : nullptr;
                add(owner != nullptr ? owner->id : NodeId::None, checked.error().field,
                    (owner != nullptr ? owner->name + ": " : QString()) + checked.error().message);
            }
        }
        return *this;
    }

    /// What matters only once load is sent.
    Validator& run() {
        profiles();
        if (plan_.warmup_s > 0 && plan_.warmup_s >= duration_s(plan_)) {
            add({}, "warmup_s", QObject::tr("The warm-up lasts for the whole profile. Shorten it."));
        }
        check_resolve_is_used();
        check_growth();
        check_events();
        return *this;
    }

    const std::vector<Diagnostic>& diagnostics() const { return found_; }

    Result<> first_fault() const {
        if (found_.empty()) {
            return {};
        }
        const Diagnostic& first = found_.front();
        return tl::unexpected(error_at(plan_, first.node, first.key, {Error::Kind::BadInput, first.message}));
    }

private:
    void add(NodeId node, const QString& key, const QString& message) {
        found_.push_back({node, key, message, is_about_load_});
    }

    void add(NodeId node, const QString& key, const Result<>& checked) {
        if (!checked) {
            add(node, key, checked.error().message);
        }
    }

    void check_node(const Node& node, const Request& request) {
        add(node.id, "method", check_method(request.method));
        add(node.id, "think_s", check_think(request.think));
        if (request.protocol == Protocol::Message) {
            check_message(node, request);
        } else {
            add(node.id, "url", check_url(as_http(request.url, request.protocol)));
        }
        add(node.id, "headers", check_headers(request.headers));
        add(node.id, "expect", check_expect(request.expect, request.protocol));
        for (const Extractor& extractor : request.extract) {
            add(node.id, "extract", check_extractor(extractor));
        }
        add(node.id, "timeout_s", check_range(request.timeout_s, limits::min_timeout_s, limits::timeout_s));
        add(node.id, "retry.times", check_range(request.retry.times, 0, limits::retries));
        add(node.id, "retry.backoff_s", check_range(request.retry.backoff_s, 0, limits::think_s));
        add(node.id, "stream.until", check_pattern(request.stream.until));
        add(node.id, "stream.events", check_range(request.stream.events, 1, limits::rounds));
        add(node.id, "stream.first_s",
            check_range(request.stream.first_s, limits::min_timeout_s, limits::timeout_s));
        add(node.id, "stream.silence_s",
            check_range(request.stream.silence_s, limits::min_timeout_s, limits::timeout_s));
        add(node.id, "charset", check_charset(request.charset));
        if (const auto& resources = request.resources) {
            add(node.id, "resources.only", check_pattern(resources->only));
            add(node.id, "resources.except", check_pattern(resources->except));
            add(node.id, "resources.at_once", check_range(resources->at_once, 1, 100));
        }
    }

    void check_message(const Node& node, const Request& request) {
        const MessageOptions& message = request.message;
        if (socket_around(plan_, node.id) == nullptr) {
            add(node.id, message.sends ? "body" : "await",
                QObject::tr("A message needs a connection. Put this step within a WebSocket step."));
        } else if (message.await) {
            add(node.id, "await", check_expect(*message.await, request.protocol));
        } else if (!request.extract.empty() || request.expect != Expect()) {
            add(node.id, "await",
                QObject::tr(
                    "Checks and extractors read the message that the step awaits, and it awaits none."));
        }
    }

    void check_node(const Node& node, const Pause& pause) {
        add(node.id, "pause_s", check_think(pause.length));
    }
    void check_node(const Node& node, const Pace& pace) {
        add(node.id, "pace_s", check_range(pace.period_s, 1e-6, limits::think_s));
    }
    void check_node(const Node& node, const Chance& chance) {
        add(node.id, "chance", check_range(chance.probability, 0, 1));
    }
    void check_node(const Node& node, const Branch& branch) {
        add(node.id, "weight", check_range(branch.weight, 0, 1e9));
    }
    void check_node(const Node& node, const Repeat& repeat) {
        add(node.id, "repeat", check_range(repeat.times, 0, limits::rounds));
    }
    void check_node(const Node& node, const ForEach& each) {
        add(node.id, "as", check_variable_name(each.item));
    }

    void check_node(const Node& node, const SetValues& set) {
        for (const auto& [name, expression] : set.values) {
            add(node.id, "set", check_variable_name(name));
        }
    }

    void check_node(const Node& node, const Stop& stop) {
        if (stop.ends_run && !scenario_index_of(plan_, node.id)) {
            add(node.id, "stop",
                QObject::tr("The set-up keeps the load from starting by failing. Use a check, or fail() in a "
                            "script."));
        }
    }

    void check_node(const Node& node, const NextRow& next) {
        if (std::ranges::count(plan_.data, next.data, name_of) != 1) {
            add(node.id, "next_row",
                QObject::tr("Exactly one data file must be named \"%1\". Give its file name, or a \"name\".")
                    .arg(next.data.left(100)));
        }
    }

    void check_node(const Node& node, const Choose& /*choose*/) {
        if (std::ranges::none_of(node.children, [](const Node& each) {
                return each.enabled && each.as<Branch>()->weight > 0;
            })) {
            add(node.id, "choose", QObject::tr("This needs a branch with a weight above 0."));
        }
    }

    void check_node(const Node& node, const Loop& loop) {
        add(node.id, "max", check_range(loop.max, 1, limits::rounds));
        add(node.id, "every_s", check_range(loop.every_s, 0, limits::think_s));
    }

    void check_node(const Node& node, const Parallel& /*parallel*/) {
        QHash<QString, const Node*> strand_of_item;
        for (const Node& strand : node.children) {
            visit_enabled(strand, [&](const Node& step) {
                const auto* each = step.as<ForEach>();
                if (each != nullptr && strand_of_item.value(each->item, &strand) != &strand) {
                    add(step.id, "as",
                        QObject::tr("A loop in parallel with this one has the same name for its item. Choose "
                                    "another."));
                } else if (each != nullptr) {
                    strand_of_item[each->item] = &strand;
                }
            });
        }
    }

    void check_node(const Node& node, const Group& group) {
        if (group.max_ms && !(*group.max_ms > 0)) {
            add(node.id, "max_ms", QObject::tr("This must be above 0."));
        }
        if (node.name.trimmed().isEmpty()) {
            add(node.id, "group", QObject::tr("A group needs a name."));
        }
    }

    /// For the steps that have nothing but scripts or other steps.
    static void check_node(const Node& /*node*/, const auto& /*content*/) {}

    void check_scripts(const Node& node) {
        if (!node.is_request()) {
            Node own{node.content};
            visit_scripts(own, [&](const char* key, const QString& source) {
                add(node.id, key,
                    node.as<Script>() != nullptr ? check_script(source) : check_expression(source));
            });
        }
    }

    void check_values() {
        for (const Value::Member& variable : variables_of(plan_)) {
            add({}, "variables", check_variable_name(variable.name));
        }
        QStringList names;
        std::ranges::transform(plan_.environments, std::back_inserter(names), &Environment::name);
        if (!plan_.environment.isEmpty() && !names.contains(plan_.environment)) {
            add({}, "environment",
                QObject::tr("The plan has no environment \"%1\". It has: %2.")
                    .arg(plan_.environment.left(60),
                         names.isEmpty() ? QObject::tr("none") : names.join(", ").left(300)));
        }
        if (plan_.data.size() > limits::data_files) {
            add({}, "data", QObject::tr("A plan may have %1 data files.").arg(limits::data_files));
        }
        for (std::size_t i = 0; const DataSource& data : plan_.data) {
            const QString key = data_key(plan_.data, i++);
            add({}, key + ".encoding", check_charset(data.encoding));
            if (data.order != DataSource::Order::Unique && (data.user_leaves || data.end_value)) {
                add({}, key + ".order", QObject::tr(R"(Only "unique" rows come to an end.)"));
            }
            if (data.keeps_quotes && !data.is_exact) {
                add({}, key + ".keep_quotes", QObject::tr(R"(This goes only with "exact".)"));
            }
        }
    }

    void check_node(const Node& node, const Scenario& scenario) {
        const std::vector<const Node*> steps = requests_in(node);
        if (steps.empty()) {
            add(node.id, "requests", QObject::tr("A scenario needs at least one request."));
        } else if (std::ranges::all_of(node.children, &Node::once)) {
            add(node.children.front().id, "once",
                QObject::tr("Every step of this scenario is sent only once. Leave one to repeat."));
        }
        if (scenario.own_load() == nullptr) {
            add(node.id, "weight", check_range(scenario.weight(), 1e-6, 1e9));
        }
        add(node.id, "headers", check_headers(scenario.headers));
        add(node.id, "loops", check_range(scenario.loops, 1, 1e9));
    }

    void check_node(const Node& node, const Setup& setup) {
        if (setup.per_data_row && !node.children.empty() &&
            (plan_.data.empty() || plan_.data.front().per == DataSource::Per::Use)) {
            add({}, "data.file",
                QObject::tr(
                    "A set-up for each data row needs a first data file whose rows go to VUs or users."));
        }
        add(node.id, "refresh_s", check_range(setup.refresh_s, 0.1, limits::duration_s));
    }

    Result<> check_figure(const Threshold& threshold) const {
        const auto kind =
            threshold.figure <= StepFigure::EventGap ? StreamOptions::Kind::Sse : StreamOptions::Kind::Llm;
        const auto measures_it = [&](const Node* step) {
            return step->speaks(Protocol::Grpc) ? kind == StreamOptions::Kind::Sse
                                                : step->request().stream.kind == kind;
        };
        if (!threshold.figure || std::ranges::any_of(requests_under(plan_, threshold), measures_it)) {
            return {};
        }
        return bad_input(QObject::tr(R"(No step measures %1. That takes a request with "stream": "%2".)")
                             .arg(key_of(*threshold.figure), stream_kinds[static_cast<int>(kind) - 1]));
    }

    Result<> check_target(const QString& label) const {
        if (label.isEmpty()) {
            return {};
        }
        const std::vector<const Node*> named = nodes_named(plan_, label);
        if (named.empty()) {
            return bad_input(QObject::tr("No step or scenario is named \"%1\".").arg(label));
        }
        bool is_ambiguous = false;
        visit_enabled(plan_, [&](const Node& node) {
            const bool is_more_than_a_step =
                (node.as<Scenario>() != nullptr || is_transaction(node)) && requests_in(node).size() > 1;
            is_ambiguous =
                is_ambiguous || (is_more_than_a_step && node.name.compare(label, Qt::CaseInsensitive) == 0 &&
                                 std::ranges::count(named, &node) == 0);
        });
        if (is_ambiguous) {
            return bad_input(
                QObject::tr("\"%1\" names both a step and a scenario or a group, so a threshold cannot "
                            "tell which is meant. Rename one.")
                    .arg(label));
        }
        return {};
    }

    void check_connections() {
        for (const auto& [host, addresses] : plan_.resolve) {
            if (addresses.isEmpty() || !std::ranges::all_of(addresses, is_ip_address)) {
                add({}, "resolve",
                    QObject::tr(
                        "\"%1\" must resolve to IP addresses, such as 127.0.0.1 or ::1, with no port.")
                        .arg(host.left(100)));
            }
        }
        if (plan_.tls.cert_file.isEmpty() && !plan_.tls.key_file.isEmpty()) {
            add({}, "tls.cert_file", QObject::tr("A client key needs its certificate. Name that file too."));
        }
    }

    void check_monitors() {
        if (plan_.monitors.size() > limits::monitors || plan_.resources.size() > limits::resource_rules) {
            add({}, plan_.monitors.size() > limits::monitors ? "monitor" : "resources",
                QObject::tr("A plan may have %1 monitors, and %2 resources of its own.")
                    .arg(limits::monitors)
                    .arg(limits::resource_rules));
            return;
        }
        for (const Monitor& monitor : plan_.monitors) {
            add({}, "monitor", check_monitor(monitor));
        }
        for (const ResourceRule& rule : plan_.resources) {
            add({}, "resources", check_resource_rule(rule));
        }
    }

    /// A mistyped host would send the load to the real one.
    void check_resolve_is_used() {
        const auto may_use_it = [&](const Node* step) {
            const QString origin = http_origin_of(step->request());
            return has_placeholders(origin) ||
                   plan_.resolve.contains(parse_url(origin).value_or(QUrl()).host());
        };
        if (!plan_.resolve.empty() && plan_.proxy.isEmpty() &&
            std::ranges::none_of(all_requests(plan_), may_use_it)) {
            add({}, "resolve",
                QObject::tr("No request goes to \"%1\". Spell the host as in the URL, with no port.")
                    .arg(plan_.resolve.begin()->first.left(100)));
        }
    }

    void check_growth() {
        const std::vector<const Node*> steps = load_requests(plan_);
        if (growing_body(plan_) == nullptr || steps.empty()) {
            return;
        }
        if (std::ranges::none_of(steps, [](const Node* step) { return takes_body(step->request()); })) {
            add(steps.front()->id, "method",
                QObject::tr("A %1 request has no body to grow. Use POST or PUT.")
                    .arg(steps.front()->request().method));
        }
        if (has_own_loads(plan_) || std::ranges::any_of(plan_.scenarios, [](const Node& each) {
                return each.scenario().loops.has_value();
            })) {
            add({}, "profile.unit",
                QObject::tr("A growing body needs scenarios that share the profile, with no loops."));
        }
    }

    void check_events() {
        if (std::ssize(plan_.events) > limits::events) {
            add({}, "events",
                QObject::tr("The plan has %1 events. Use at most %2.")
                    .arg(plan_.events.size())
                    .arg(limits::events));
            return;
        }
        const double end_s = duration_s(plan_);
        for (const Event& event : plan_.events) {
            if (!(event.time_s >= 0 && event.time_s < end_s)) {
                add({}, "events",
                    QObject::tr("The event \"%1\" at %2 s is outside the profile, which ends at %3 "
                                "s. Move it, or lengthen the profile.")
                        .arg(label_of(event), plain_number(event.time_s), plain_number(end_s)));
            }
        }
    }

    const Plan& plan_;
    std::vector<Diagnostic> found_;
    bool is_about_load_ = false;
};

} // namespace

std::vector<Diagnostic> validate(const Plan& plan) {
    return Validator(plan).settings().run().diagnostics();
}

Result<> check_plan(const Plan& plan) {
    return Validator(plan).settings().run().first_fault();
}

Result<> check_settings(const Plan& plan) {
    return Validator(plan).settings().first_fault();
}

Result<> check_load(const Plan& plan) {
    return Validator(plan).profiles().first_fault();
}

Result<> check_thresholds(const Plan& plan) {
    return Validator(plan).thresholds().first_fault();
}

} // namespace kneepoint
