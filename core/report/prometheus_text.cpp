#include "core/report/prometheus_text.h"

#include "core/base/format.h"
#include "core/base/printable.h"

namespace kneepoint {
namespace {

QByteArray metric_label(const char* name, const QString& value) {
    return name +
           ("=\"" + printable(value.simplified()).toUtf8().replace('\\', "\\\\").replace('"', "\\\"") + '"');
}

class MetricsWriter {
public:
    /// The samples that follow belong to it.
    void family(const QByteArray& name, const char* type, const char* help) {
        name_ = "kneepoint_" + name;
        text += "# HELP " + name_ + ' ' + help + "\n# TYPE " + name_ + ' ' + type + '\n';
    }

    void sample(auto value, const QByteArrayList& labels = {}, const char* suffix = "") {
        text += name_ + suffix + (labels.isEmpty() ? QByteArray() : '{' + labels.join(',') + '}') + ' ' +
                plain_number(static_cast<double>(value)).toLatin1() + '\n';
    }

    void histogram(const Histogram& latency, const QByteArrayList& labels = {}) {
        for (const double ms :
             {0.5, 1.0, 2.5, 5.0, 10.0, 25.0, 50.0, 100.0, 250.0, 500.0, 1e3, 2.5e3, 5e3, 1e4, 3e4, 6e4}) {
            sample(latency.count() - latency.count_over(ms),
                   QByteArrayList(labels) << metric_label("le", plain_number(ms / 1000)), "_bucket");
        }
        sample(latency.count(), QByteArrayList(labels) << metric_label("le", "+Inf"), "_bucket");
        sample(latency.sum_ms() / 1000, labels, "_sum");
        sample(latency.count(), labels, "_count");
    }

    QByteArray text;

private:
    QByteArray name_;
};

void write_steps(const Run& run, MetricsWriter& out) {
    std::vector<std::pair<QByteArrayList, const Outcomes*>> steps;
    for (std::size_t i = 0, count = step_count(run.plan); i < count; ++i) {
        // Two steps may have one name.
        steps.emplace_back(QByteArrayList{metric_label("number", QString::number(i + 1)),
                                          metric_label("step", label_of(run.plan, {false, i}).left(200))},
                           &outcomes_of(run, {false, i}));
    }
    out.family("requests_total", "counter",
               "Requests that have ended, as ok or by the cause of their failure.");
    for (const auto& [labels, outcomes] : steps) {
        out.sample(outcomes->ok(), QByteArrayList(labels) << metric_label("outcome", "ok"));
        for (const auto& [cause, count] : outcomes->failures.entries()) {
            out.sample(count, QByteArrayList(labels) << metric_label("outcome", key_of(cause)));
        }
    }
    out.family("request_duration_seconds", "histogram",
               "The latency of ok requests, from their planned time.");
    for (const auto& [labels, outcomes] : steps) {
        out.histogram(outcomes->ok_latency, labels);
    }
}

} // namespace

QByteArray prometheus_text(const Report& report) {
    const Run& run = report.run;
    const Outcomes& vus = run.totals.completed_here;
    const bool is_running = run.info.state == RunState::Running;
    MetricsWriter out;
    out.family("running", "gauge", "1 while the run is going.");
    out.sample(is_running, {metric_label("run", run.info.name)});
    out.family("load", "gauge", "The profile's level, in VU/s or in concurrent users.");
    out.sample(is_running ? run.profile.level_at(run.info.observed_s) : 0,
               {metric_label("unit", is_closed(run.plan) ? "users" : "rate")});
    out.family("vus_started_total", "counter", "VUs that were sent.");
    out.sample(run.totals.sent);
    out.family("vus_total", "counter", "VUs that have ended, or that the generator dropped.");
    out.sample(vus.ok(), {metric_label("outcome", "ok")});
    out.sample(vus.failed(), {metric_label("outcome", "failed")});
    out.sample(run.totals.dropped.total(), {metric_label("outcome", "dropped")});
    out.family("vus_in_flight", "gauge", "VUs that are under way.");
    out.sample(run.totals.sent - vus.ok() - vus.failed());
    out.family("vu_duration_seconds", "histogram", "The latency of ok VUs, without their pauses.");
    out.histogram(vus.ok_latency);
    write_steps(run, out);
    out.family("generator_limited", "gauge", "1 once the generator has been a limit.");
    out.sample(report.verdict.generator_limit.has_value());
    if (const auto& point = report.verdict.breaking_point) {
        out.family("breaking_point", "gauge", "The breaking point so far, in VU/s.");
        out.sample(point->value);
    }
    return out.text;
}

} // namespace kneepoint
