#include "core/plan/unused_keys.h"

#include "core/plan/data_table.h"
#include "core/plan/json_reader.h"
#include "core/plan/plan_load.h"
#include "core/plan/template_syntax.h"
#include "core/plan/tree.h"

#include <QObject>
#include <QSet>

#include <ranges>

namespace kneepoint {

namespace {

class UnusedKeys {
public:
    explicit UnusedKeys(const Plan& plan) : plan_(plan) {
        visit_enabled(plan, [&](const Node& node) {
            std::visit([&](const auto& content) { look_at(node, content); }, node.content);
        });
        if (has_shared_load(plan)) {
            look_at_load(NodeId::None, plan.load);
        }
        look_at_settings();
        look_at_variables();
    }

    QStringList found;

private:
    void add(NodeId node, const QString& key, const QString& reason) {
        found << no_effect_message(error_at(plan_, node, key, {}).field, reason);
    }

    /// For a text in which placeholders are not filled in.
    void add_if_placeholder(const Node& node, const QString& key, const QString& text) {
        if (has_placeholders(text)) {
            found << QObject::tr("%1 takes no placeholders, so its ${…} is used as it is written.")
                         .arg(error_at(plan_, node.id, key, {}).field);
        }
    }

    void look_at(const Node& node, const Request& request) {
        if (request.auth.kind != Auth::Kind::None && has_header(request.headers, "Authorization")) {
            add(node.id, "headers.Authorization", QObject::tr(R"("auth" is sent in its place)"));
        }
        if (const auto* form = std::get_if<MultipartBody>(&request.body)) {
            look_at_parts(node, *form);
        }
        for (const Extractor& extractor : request.extract) {
            add_if_placeholder(node, "extract." + extractor.name,
                               extractor.expression + extractor.fallback.value_or("").text());
        }
        for (const SelectingCheck& kind : selecting_checks) {
            for (const auto& [selector, value] : request.expect.*kind.member) {
                add_if_placeholder(node, QString("expect.") + kind.key, selector);
            }
        }
        add_if_placeholder(node, "expect.has", request.expect.has.join(' '));
        add_if_placeholder(node, "expect.matches", request.expect.matches.join(' '));
    }

    void look_at_parts(const Node& node, const MultipartBody& form) {
        if (has_header(node.request().headers, "Content-Type")) {
            add(node.id, "headers.Content-Type",
                QObject::tr("a multipart body states its own type and boundary"));
        }
        for (int index = 0; const FormPart& part : form.parts) {
            const QString key = QString("multipart[%1].").arg(index++);
            if (!part.file.isEmpty() && !part.value.isEmpty()) {
                add(node.id, key + "value", QObject::tr("the file is sent in its place"));
            }
            add_if_placeholder(node, key + "name", part.name);
            add_if_placeholder(node, key + "content_type", part.content_type);
        }
    }

    void look_at(const Node& node, const Scenario& scenario) {
        if (const Load* own = scenario.own_load()) {
            look_at_load(node.id, *own);
        }
        const std::size_t index = &node - plan_.scenarios.data();
        if (unit_of(load_of(plan_, index)) != Unit::Users && passes_of(plan_, index) == 1) {
            add_for_once_steps(node, QObject::tr("each VU makes only one pass, so every VU sends this step"));
        }
    }

    void look_at(const Node& node, const Setup& setup) {
        const QString no_steps = QObject::tr("the set-up has no requests");
        if (node.children.empty() && setup.per_data_row) {
            add(node.id, "per", no_steps);
        }
        if (node.children.empty() && setup.refresh_s) {
            add(node.id, "refresh_s", no_steps);
        }
        add_for_once_steps(node, QObject::tr("a set-up has no passes"));
        for (const Node* step : requests_in(node)) {
            if (step->request().think != Think()) {
                add(step->id, "think_s", QObject::tr("a set-up has no think times"));
            }
        }
    }

    void add_for_once_steps(const Node& parent, const QString& reason) {
        visit_enabled(parent, [&](const Node& step) {
            const Node* socket = step.once ? socket_around(plan_, step.id) : nullptr;
            if (step.once && (socket == nullptr || !socket->request().keeps_socket_open())) {
                add(step.id, "once", reason);
            }
        });
    }

    /// Every key of the other steps has its effect.
    static void look_at(const Node& /*node*/, const auto& /*content*/) {}

    void look_at_load(NodeId node, const Load& load) {
        if (const ArrivalPattern arrivals = arrivals_of(load);
            arrivals.seed && arrivals.spacing != Spacing::Poisson && !makes_choices()) {
            add(node, "profile.seed", QObject::tr("only Poisson arrivals use it"));
        }
    }

    bool makes_choices() const {
        bool chooses = std::ranges::count(plan_.data, DataSource::Order::Random, &DataSource::order) > 0;
        visit_enabled(plan_, [&](const Node& node) {
            chooses = chooses ||
                      (node.is_request() ? std::ranges::count(node.request().extract,
                                                              Extractor::Match::Random, &Extractor::match) > 0
                                         : node.as<Scenario>() == nullptr && node.as<Setup>() == nullptr);
        });
        return chooses && !plan_.seed;
    }

    void look_at_settings() {
        const auto may_use_tls = [&](const Node* step) {
            const Request& request = step->request();
            const QString origin = http_origin_of(request);
            return has_placeholders(origin) || parse_url(origin).value_or(QUrl()).scheme() == "https" ||
                   request.follow_redirects.value_or(plan_.follow_redirects);
        };
        if (plan_.tls != TlsOptions() && std::ranges::none_of(all_requests(plan_), may_use_tls)) {
            add({}, "tls", QObject::tr("no URL starts with https://"));
        }
    }

    void look_at_variables() {
        if (plan_.variables.empty()) {
            return;
        }
        QSet<QString> replaced;
        for (const DataSource& data : plan_.data) {
            for (const QString& column : is_stepped(plan_, data)
                                             ? QStringList()
                                             : read_data_table(data).value_or(DataTable()).columns) {
                replaced << column << column.toLower();
            }
        }
        QSet<QString> later;
        for (const Value::Member& variable : plan_.variables | std::views::reverse) {
            if (later.contains(variable.name)) {
                add({}, "variables." + variable.name.left(60),
                    QObject::tr("it is given again, with another value"));
            } else if (replaced.contains(variable.name)) {
                add({}, "variables." + variable.name.left(60),
                    QObject::tr("the data column of that name is used in its place"));
            } else if (is_extracted_by_setup(variable.name)) {
                add({}, "variables." + variable.name.left(60),
                    QObject::tr("after the set-up, the value that it extracts is used in its place"));
            }
            later << variable.name;
        }
    }

    bool is_extracted_by_setup(const QString& name) const {
        return std::ranges::any_of(requests_in(plan_.setup), [&](const Node* step) {
            return std::ranges::count(step->request().extract, name, &Extractor::name) > 0;
        });
    }

    const Plan& plan_;
};

} // namespace

QStringList unused_keys(const Plan& plan) {
    return UnusedKeys(plan).found;
}

} // namespace kneepoint
