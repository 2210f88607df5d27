#include "tests/bench/benchmarks.h"
#include "tests/support/program.h"

#include <QApplication>

void kneepoint::bench::report(const QString& measure, const QString& value) {
    std::printf("  %s %s\n", qPrintable(measure.leftJustified(46)), qPrintable(value));
    std::fflush(stdout);
}

int main(int argc, char** argv) {
    using namespace kneepoint::bench;
    if (argc == 3 && QByteArray(argv[1]) == "--feed") {
        const QCoreApplication application(argc, argv);
        feed_one_day(argv[2]);
        return 0;
    }
    if (argc == 4 && QByteArray(argv[1]) == "--import") {
        const QCoreApplication application(argc, argv);
        import_results(argv[2], argv[3]);
        return 0;
    }
    const QApplication application(argc, argv);
    kneepoint::test::use_scratch_data_home();
    const std::vector<std::pair<QString, void (*)()>> all{
        {"cpu", cpu},           {"scenario", scenario}, {"pacing", pacing},          {"memory", memory},
        {"long_run", long_run}, {"window", window},     {"editing", editing},        {"models", models},
        {"accuracy", accuracy}, {"servers", servers},   {"agents", agents},          {"jtl", jmeter_results},
        {"live", live},         {"causes", causes},     {"watching", watching_cost}, {"recovery", recovery},
        {"logs", access_logs},  {"streams", streams},   {"protocols", protocols},    {"llama", llama}};
    const QStringList wanted = QApplication::arguments().mid(1);
    int done = 0;
    for (const auto& [name, measure] : all) {
        if (wanted.isEmpty() || wanted.contains(name)) {
            std::printf("%s\n", qPrintable(name));
            measure();
            ++done;
        }
    }
    if (done < wanted.size()) {
        std::fputs("Unknown benchmark. docs/performance.md lists them.\n", stderr);
        return 2;
    }
    return 0;
}
