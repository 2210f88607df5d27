#include "tests/bench/benchmarks.h"

#include <QApplication>

void kneepoint::bench::report(const QString& measure, const QString& value) {
    std::printf("  %s %s\n", qPrintable(measure.leftJustified(46)), qPrintable(value));
    std::fflush(stdout);
}

int main(int argc, char** argv) {
    using namespace kneepoint::bench;
    const QApplication application(argc, argv);
    const std::vector<std::pair<QString, void (*)()>> all{{"engine", engine},
                                                          {"window", window},
                                                          {"models", models},
                                                          {"accuracy", accuracy},
                                                          {"servers", servers}};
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
