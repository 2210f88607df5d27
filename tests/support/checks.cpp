#include "tests/support/checks.h"

#include "core/base/files.h"
#include "core/plan/plan_file.h"

#include <QFile>

namespace kneepoint::test {

Profile profile(const QString& points) {
    return parse_profile(points).value();
}

Plan plan_for(const QString& url, const QString& points) {
    return plan_with({{.url = url}}, RateLoad{profile(points)});
}

Plan one_after_another(const QString& url, int vus) {
    return plan_of(
        QString("{'scenarios': [{'loops': %1, 'profile': {'unit': 'users', 'points': '0:1,3600:1'}, "
                "'requests': [{'url': '@'}]}]}")
            .arg(vus),
        url);
}

SharedReport as_if_on_time(const SharedReport& report) {
    Run measured = report->run;
    for (Second& second : measured.series) {
        second.health.lateness_p90_ms = second.health.stalled = second.health.busiest = 0;
    }
    return analyse(std::move(measured));
}

SharedReport run(const Plan& plan, const RunOptions& options) {
    const StopFlag never;
    const auto outcome = execute_run(plan, options, never);
    if (!outcome) {
        qFatal("%s", qPrintable(outcome.error().message));
    }
    return outcome->report;
}

Plan plan_of(QString json, const QString& origin, const QString& folder) {
    const auto plan = plan_from_json(json.replace("'@", '\'' + origin).replace('\'', '"'), folder);
    if (!plan) {
        qFatal("%s: %s", qPrintable(plan.error().field), qPrintable(plan.error().message));
    }
    return *plan;
}

TriedRequest tried(const Plan& plan) {
    return try_once(plan, {0}, {}, StopFlag()).value().back();
}

bool accounts_for_every_vu(const Run& run) {
    std::int64_t sent = 0;
    std::int64_t ended = 0;
    bool each_second_adds_up = true;
    for (const Second& second : run.series) {
        sent += second.sent;
        ended += second.completed_here.ok + second.completed_here.failures.total();
        each_second_adds_up = each_second_adds_up &&
                              second.sent == second.planned_here.ok + second.planned_here.failures.total();
    }
    const Interval& totals = run.totals;
    const ArrivalPattern arrivals = arrivals_of(run.plan);
    const Schedule schedule(run.profile, arrivals.spacing, arrivals.seed.value_or(1));
    return each_second_adds_up && sent == totals.sent && ended == totals.sent &&
           totals.sent == totals.completed_here.ok() + totals.completed_here.failed() &&
           (is_closed(run.plan) ||
            totals.planned() == schedule.count_due_by(from_seconds(run.info.duration_s)));
}

QString shared_file(const QString& name) {
    return KNEEPOINT_SOURCE "/../shared/" + name;
}

QString source_file(const QString& name) {
    return KNEEPOINT_SOURCE "/" + name;
}

QByteArray read_file(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void put_file(const QString& path, const QByteArray& content) {
    if (const auto written = write_file(path, content); !written) {
        qFatal("%s", qPrintable(written.error().message));
    }
}

std::vector<double> csv_column(const QByteArray& csv, const QByteArray& name) {
    const QByteArrayList lines = csv.trimmed().split('\n');
    const qsizetype column = lines.first().split(',').indexOf(name);
    std::vector<double> cells;
    for (const QByteArray& line : lines.mid(1)) {
        const QByteArray cell = line.split(',').value(column);
        cells.push_back(cell.isEmpty() ? NAN : cell.toDouble());
    }
    return cells;
}

double sum(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end());
}

} // namespace kneepoint::test
