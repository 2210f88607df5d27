#include "core/monitor/metric_pages.h"

#include "core/monitor/exposition.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

/// The names are those of nginx's own exporter, so that one rule serves both.
void read_nginx_status(const QString& text, MetricLedger& ledger) {
    static const QRegularExpression status(
        R"(^Active connections: (\d+)\s+server accepts handled requests\s+(\d+) (\d+) (\d+)\s+Reading: (\d+) Writing: (\d+) Waiting: (\d+))");
    const QRegularExpressionMatch match = status.match(text);
    const QStringList names{"connections_active",  "connections_accepted", "connections_handled",
                            "http_requests_total", "connections_reading",  "connections_writing",
                            "connections_waiting"};
    for (int group = 1; group <= match.lastCapturedIndex(); ++group) {
        ledger.put({"nginx_" + names[group - 1], {}, group >= 2 && group <= 4},
                   match.captured(group).toDouble());
    }
}

/// The names are those of the same page with `?openmetrics`.
void read_php_status(const QString& text, MetricLedger& ledger) {
    static const QRegularExpression figure(R"(^([a-z ]+): +(\d+)$)", QRegularExpression::MultilineOption);
    for (const auto& match : figure.globalMatch(text.section("\n\n", 0, 0))) {
        const QString name =
            match.captured(1).replace("accepted conn", "accepted connections").replace(' ', '_');
        ledger.put({"phpfpm_" + name, {}, name == "accepted_connections" || name == "start_since"},
                   match.captured(2).toDouble());
    }
}

void read_query_series(const QJsonValue& series, double clock_offset_s, MetricLedger& ledger) {
    MetricName name;
    const QJsonObject labels = series["metric"].toObject();
    for (auto label = labels.begin(); label != labels.end(); ++label) {
        name.labels[label.key()] = label.value().toString();
    }
    name.name = name.labels.contains("__name__") ? name.labels.take("__name__") : "query";
    // The result of a query has no types.
    name.is_counter = is_named_as_counter(name.name);
    const auto metric = ledger.number_of(name);
    if (!metric) {
        return;
    }
    const auto value_of = [](const QJsonValue& sample) {
        return metric_value(sample[1].toString().toLatin1()).value_or(NAN);
    };
    if (series["value"].isArray()) {
        ledger.put(*metric, value_of(series["value"]));
    }
    for (const QJsonArray samples = series["values"].toArray(); const QJsonValue sample : samples) {
        if (const double time_s = sample[0].toDouble() + clock_offset_s; std::abs(time_s) < farthest_time_s) {
            ledger.put(*metric, value_of(sample), time_s);
        }
    }
}

} // namespace

Result<> read_metric_page(const MetricPage& page, MetricLedger& ledger) {
    constexpr qsizetype longest_status = 2000;
    if (page.body.startsWith("Active connections:")) {
        read_nginx_status(QString::fromLatin1(page.body.left(longest_status)), ledger);
    } else if (page.body.startsWith("pool: ")) {
        read_php_status(QString::fromLatin1(page.body.left(longest_status)), ledger);
    } else if (page.content_type.contains("json")) {
        const QJsonValue result = QJsonDocument::fromJson(page.body)["data"]["result"];
        for (const QJsonArray all = result.toArray(); const QJsonValue series : all) {
            read_query_series(series, page.clock_offset_s, ledger);
        }
        if (result.isArray() && !ledger.has_values()) {
            return cannot_run(QObject::tr("its query finds no series"));
        }
    } else if (!page.body.trimmed().startsWith('<')) {
        read_exposition(page.body, page.content_type.contains("openmetrics"), page.clock_offset_s, ledger);
    }
    return ledger.has_values()
               ? Result<>()
               : cannot_run(QObject::tr("its page holds no metrics. Give the address of a page in "
                                        "Prometheus's format, which is often /metrics"));
}

} // namespace kneepoint
