#include "core/report/plan_table.h"

#include "core/base/format.h"
#include "core/plan/masking.h"
#include "core/plan/plan_load.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

QString in_words(const std::vector<Extractor>& extractors) {
    QStringList all;
    for (const Extractor& each : extractors) {
        all << QObject::tr("%1 from %2").arg(each.name, each.expression);
    }
    return all.join('\n');
}

QString in_words(const Expect& expect) {
    QStringList statuses;
    for (const int status : expect.status) {
        statuses << QString::number(status);
    }
    QStringList all =
        statuses.isEmpty() ? QStringList() : QStringList(QObject::tr("status %1").arg(statuses.join(", ")));
    for (const auto& [words, texts] : {std::pair(QObject::tr("contains %1"), &expect.contains),
                                       {QObject::tr("lacks %1"), &expect.lacks},
                                       {QObject::tr("matches %1"), &expect.matches},
                                       {QObject::tr("has %1"), &expect.has}}) {
        for (const QString& text : *texts) {
            all << words.arg(text);
        }
    }
    for (const SelectingCheck& kind : selecting_checks) {
        for (const auto& [where, value] : expect.*kind.member) {
            all << where + " = " + value;
        }
    }
    if (expect.max_ms) {
        all << QObject::tr("within %1").arg(format_latency(*expect.max_ms));
    }
    return all.join('\n');
}

QString in_words(const Request& request) {
    QStringList lines{label_of(Node{request}).left(300)};
    const auto add = [&](const QString& words, const QString& text) {
        lines << (text.isEmpty() ? text
                                 : words.arg(shareable(text.left(1000)).replace('\n', "; ").left(300)));
    };
    if (const auto& awaited = request.message.await) {
        add(QObject::tr("Awaits: %1"),
            *awaited == Expect() ? QObject::tr("any message") : in_words(*awaited));
    }
    add(QObject::tr("Extracts: %1"), in_words(request.extract));
    add(QObject::tr("Checks: %1"), in_words(request.expect));
    add(QObject::tr("Then waits %1 s"), request.think == Think() ? QString() : text_of(request.think));
    lines.removeAll(QString());
    return lines.join('\n');
}

/// A variable may end up in a header, a query or a body, so only an origin or a small number is shown.
QString in_words(const Value::Object& variables) {
    static const QRegularExpression harmless(
        R"(^(\d{0,3}|true|false|\$\{[^{}]*\}|https?://[\w.:\[\]-]+/?)$)");
    QStringList lines;
    for (const auto& [name, value, line] : variables) {
        lines << name + " = " + (value.text().contains(harmless) ? masked(value.text(), {}) : mask);
    }
    return lines.join('\n');
}

void add_step_rows(const Node& parent, int depth, int& number, TextTable& table) {
    const QString indent(4 * qsizetype{depth}, ' ');
    for (const Node& step : parent.children) {
        if (step.enabled && step.is_request()) {
            ++number;
            table.rows << QStringList{indent + (step.name.isEmpty() ? QObject::tr("Step %1").arg(number)
                                                                    : label_of(step).simplified()),
                                      in_words(step.request())};
            add_step_rows(step, depth + 1, number, table);
        } else if (step.enabled && (step.as<Branch>() == nullptr || !step.children.empty())) {
            table.rows << QStringList{indent + label_of(step, parent).simplified(),
                                      shareable(step.description).left(300)};
            add_step_rows(step, depth + 1, number, table);
        }
    }
}

} // namespace

TextTable plan_table(const Run& run) {
    const Plan& plan = run.plan;
    TextTable table{.text_columns = 2};
    const auto add = [&](const QString& label, const QString& text) {
        if (!text.isEmpty()) {
            table.rows << QStringList{label, text};
        }
    };
    const auto add_steps = [&](const Node& parent) {
        int number = 0;
        add_step_rows(parent, 1, number, table);
    };
    add(QObject::tr("Plan"), shareable(plan.name + '\n' + plan.description).trimmed().left(2000));
    add(QObject::tr("Load"), describe_load(plan, run.profile));
    add(QObject::tr("Warm-up"), plan.warmup_s > 0 ? format_duration(plan.warmup_s) : QString());
    add(QObject::tr("Timeout"), format_duration(plan.timeout_s));
    add(QObject::tr("Protocol"), plan.http == HttpVersion::Http2 ? "HTTP/2" : "HTTP/1.1");
    add(QObject::tr("Variables"), in_words(variables_of(plan)).left(2000));
    add(QObject::tr("Environment"), plan.environment);
    for (const DataSource& data : plan.data) {
        add(QObject::tr("Data"), QFileInfo(data.file).fileName());
    }
    if (const Setup& setup = plan.setup.setup(); !plan.setup.children.empty()) {
        add(QObject::tr("Set-up"),
            (setup.per_data_row ? QObject::tr("For each data row") : QObject::tr("Once")) +
                (setup.refresh_s ? QObject::tr(", and again every %1").arg(format_duration(*setup.refresh_s))
                                 : QString()));
        add_steps(plan.setup);
    }
    const std::vector<double> shares = shares_of(plan);
    for (std::size_t i = 0; const Node& scenario : plan.scenarios) {
        const Load* own = scenario.scenario().own_load();
        add(plan.names_scenarios() ? label_of(scenario).simplified() : QObject::tr("Scenario"),
            own != nullptr ? describe(*own) : QObject::tr("%1 of the load").arg(format_percent(shares[i])));
        add_steps(scenario);
        ++i;
    }
    return table;
}

} // namespace kneepoint
