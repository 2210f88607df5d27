#include "core/store/run_file.h"
#include "tests/bench/benchmarks.h"
#include "tests/bench/measure.h"
#include "tests/bench/server_scores.h"
#include "tests/support/checks.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QThread>

// KNEEPOINT_BENCH_PROGRAM names another kneepoint to measure. KNEEPOINT_BENCH_RUNS names a folder in which
// the plans, the runs and their truth.json are kept.
namespace kneepoint::bench {

using namespace test;

namespace {

QJsonValue ask(const QStringList& arguments) {
    const QString program = qEnvironmentVariable("KNEEPOINT_BENCH_PROGRAM", program_path().first());
    const Ended ended = measure(QStringList{program} + arguments << "--json").ended;
    if (!ended.json().isObject()) {
        qWarning("%s gave no result: %s", qPrintable(arguments.join(' ')), qPrintable(ended.errors));
    }
    return ended.json();
}

QString rate_text(double rate) {
    return QString::number(std::round(rate));
}

QString write_plan(const ServerCase& server_case, const QString& path) {
    put_file(path, QJsonDocument(server_case.plan_json()).toJson());
    return path;
}

/// The standard deviation of a second's ok VUs from one run of a profile to the next, which no prediction can
/// beat.
double noise_between(const QString& first_path, const QString& second_path) {
    const Series first = load_run(first_path).value().series;
    const Series second = load_run(second_path).value().series;
    const std::size_t seconds = std::min(first.size(), second.size());
    double squares = 0;
    for (std::size_t i = 0; i < seconds; ++i) {
        squares += std::pow(first[i].completed_here.ok - second[i].completed_here.ok, 2);
    }
    return std::sqrt(squares / 2 / static_cast<double>(seconds));
}

CaseResult measure_case(const ServerCase& server_case, const QDir& folder) {
    const QString stem = folder.filePath(server_case.name);
    const QString plan = write_plan(server_case, stem + ".json");
    const QString ramp = stem + ".kneepoint";
    const QString trapezoid = stem + "-trapezoid.kneepoint";
    const auto send = [&](const QStringList& arguments) {
        const QJsonValue summary = ask(arguments);
        server_case.wait_until_idle();
        return summary;
    };
    const auto run = [&](const QString& profile, const QString& path) {
        QFile::remove(path);
        return send({"run", plan, "--profile", profile, "--out", path});
    };

    CaseResult result{measure_with_wrk(server_case)};
    const double capacity = result.before.vus_per_s;
    result.ramp = run("0:0,40:" + rate_text(2 * capacity), ramp)["breaking_point"].toObject();
    const QString unseen = QString("0:0,10:%1,25:%1,35:0").arg(rate_text(1.4 * capacity));
    const QString rerun = stem + "-rerun.kneepoint";
    run(unseen, trapezoid);
    run(unseen, rerun);
    result.noise = noise_between(trapezoid, rerun) / capacity;
    result.search =
        send({"search", plan, "--max-rate", rate_text(10 * capacity), "--budget", "160"})["capacity"]
            .toObject();
    result.after = measure_with_wrk(server_case);
    result.prediction = ask({"predict", ramp, "--against", trapezoid})["score"].toObject();
    return result;
}

using Rows = std::vector<std::pair<QString, QString>>;

Rows check_linearity(const ServerCase& server_case) {
    const QTemporaryDir folder;
    const QString plan = write_plan(server_case, folder.filePath("plan.json"));
    const double capacity = measure_with_wrk(server_case).vus_per_s;
    Rows rows;
    for (const double share : {0.5, 1.5}) {
        const QJsonValue found = ask({"linearity", plan, "--rate", rate_text(share * capacity)});
        rows.emplace_back(QString("%1: linearity at %2 × capacity").arg(server_case.name).arg(share),
                          found["sentence"].toString().section(". ", 0, 0));
        server_case.wait_until_idle();
    }
    return rows;
}

Rows check_killed_backend() {
    const DemoProcess first({"--workers", "100"});
    const DemoProcess second({"--workers", "100"});
    const Haproxy both({first.port(), second.port()}, 4);
    const QJsonValue summary = ask({"run", both.url(), "--profile", "0:150,20:150", "--command",
                                    QString("8:kill -9 %1").arg(second.pid()), "--allow-commands"});
    return {{"One of two servers behind HAProxy is killed", summary["events"][0]["sentence"].toString()}};
}

void run_side_by_side(const std::vector<std::function<void()>>& tasks) {
    std::vector<std::unique_ptr<QThread>> threads;
    for (const auto& task : tasks) {
        threads.emplace_back(QThread::create(task))->start();
    }
    for (const auto& thread : threads) {
        thread->wait();
    }
}

QJsonObject truth_json(const std::vector<ServerCase>& cases, const std::vector<CaseResult>& results) {
    QJsonObject all;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const QString& name = cases[i].name;
        QJsonObject ramp{{"server", name.section('-', 0, 0)},
                         {"capacity", std::round(100 * results[i].capacity()) / 100},
                         {"story", cases[i].story},
                         {"breaks", true},
                         {"tolerance", 0.03},
                         {"collapses", false}};
        QJsonObject trapezoid = ramp;
        trapezoid["predict_from"] = name;
        if (!results[i].before.step.isEmpty()) {
            ramp["step"] = results[i].before.step;
        }
        all[name] = ramp;
        all[name + "-trapezoid"] = trapezoid;
    }
    return all;
}

} // namespace

void servers() {
    const QTemporaryDir scratch;
    const QDir folder(qEnvironmentVariable("KNEEPOINT_BENCH_RUNS", scratch.path()));
    if (!folder.mkpath(".")) {
        qFatal("KNEEPOINT_BENCH_RUNS names a folder that cannot be made: %s", qPrintable(folder.path()));
    }
    // All start before any is measured, since starting takes the cores.
    const std::vector<ServerCase> cases = start_capacity_cases();
    const std::vector<ServerCase> linearity_cases = start_linearity_cases();

    std::vector<CaseResult> results(cases.size());
    std::vector<Rows> checks(linearity_cases.size() + 1);
    std::vector<std::function<void()>> tasks;
    tasks.reserve(results.size() + checks.size());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        tasks.emplace_back([&, i] { results[i] = measure_case(cases[i], folder); });
    }
    for (std::size_t i = 0; i < linearity_cases.size(); ++i) {
        tasks.emplace_back([&, i] { checks[i] = check_linearity(linearity_cases[i]); });
    }
    tasks.emplace_back([&] { checks.back() = check_killed_backend(); });
    run_side_by_side(tasks);

    put_file(folder.filePath("truth.json"), QJsonDocument(truth_json(cases, results)).toJson());
    for (std::size_t i = 0; i < cases.size(); ++i) {
        report_case(cases[i].name, results[i]);
    }
    report_summary(results);
    for (const Rows& rows : checks) {
        for (const auto& [measure, value] : rows) {
            report(measure, value);
        }
    }
}

} // namespace kneepoint::bench
