#include "core/plan/validation.h"

#include "core/base/format.h"
#include "core/plan/limits.h"
#include "core/plan/plan_load.h"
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
        visit_nodes(plan_, [&](const Node& node) {
            std::visit([&](const auto& content) { check_node(node, content); }, node.content);
        });
        for (const Value::Member& variable : plan_.variables) {
            add({}, "variables", check_variable_name(variable.name));
        }
        add({}, "timeout_s", check_range(plan_.timeout_s, limits::min_timeout_s, limits::timeout_s));
        add({}, "expected_rate", check_range(plan_.expected_rate, 0.001, limits::rate_per_s));
        add({}, "threads", check_range(plan_.threads, 1, limits::threads));
        add({}, "max_connections", check_range(plan_.max_connections, 1, limits::connections));
        add({}, "warmup_s", check_range(plan_.warmup_s, 0, limits::duration_s));
        check_connections();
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
                check_threshold(threshold).and_then([&] { return check_target(threshold.step); }));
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
        add(node.id, "url", check_url(request.url));
        add(node.id, "headers", check_headers(request.headers));
        add(node.id, "expect", check_expect(request.expect));
        for (const Extractor& extractor : request.extract) {
            add(node.id, "extract", check_extractor(extractor));
        }
    }

    void check_node(const Node& node, const Scenario& scenario) {
        const std::vector<const Node*> steps = requests_in(node);
        if (steps.empty()) {
            add(node.id, "requests", QObject::tr("A scenario needs at least one request."));
        } else if (std::ranges::all_of(steps, [](const Node* step) { return step->request().once; })) {
            add(steps.front()->id, "once",
                QObject::tr("Every step of this scenario is sent only once. Leave one to repeat."));
        }
        if (scenario.own_load() == nullptr) {
            add(node.id, "weight", check_range(scenario.weight(), 1e-6, 1e9));
        }
        add(node.id, "loops", check_range(scenario.loops, 1, 1e9));
    }

    void check_node(const Node& node, const Setup& setup) {
        if (setup.per_data_row && !node.children.empty() && plan_.data.file.isEmpty()) {
            add({}, "data.file", QObject::tr("A set-up for each data row needs a data file."));
        }
        add(node.id, "refresh_s", check_range(setup.refresh_s, 0.1, limits::duration_s));
    }

    Result<> check_target(const QString& label) const {
        if (label.isEmpty()) {
            return {};
        }
        const std::vector<const Node*> named = nodes_named(plan_, label);
        if (named.empty()) {
            return bad_input(QObject::tr("No step or scenario is named \"%1\".").arg(label));
        }
        const auto has_the_name = [&](const Node& scenario) {
            return scenario.children.size() > 1 && scenario.name.compare(label, Qt::CaseInsensitive) == 0;
        };
        if (named.front()->is_request() && std::ranges::any_of(plan_.scenarios, has_the_name)) {
            return bad_input(QObject::tr("\"%1\" names both a step and a scenario, so a threshold cannot "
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

    /// A mistyped host would send the load to the real one.
    void check_resolve_is_used() {
        const auto may_use_it = [&](const Node* step) {
            const QString origin = origin_of(step->request());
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
