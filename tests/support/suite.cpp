#include "tests/support/suite.h"

#include "tests/support/program.h"

#include <QFileInfo>
#include <QTest>

namespace kneepoint::test {
namespace {

QMap<QString, QObject* (*)()>& suites() {
    static QMap<QString, QObject* (*)()> all;
    return all;
}

} // namespace

bool register_suite(const char* file, QObject* (*make)()) noexcept {
    suites()[QFileInfo(file).fileName().remove("_test.cpp")] = make;
    return true;
}

int run_suite() {
    QStringList arguments = QCoreApplication::arguments();
    if (!suites().contains(arguments.value(1))) {
        qCritical("Name a suite first: %s.", qPrintable(suites().keys().join(", ")));
        return 2;
    }
    use_scratch_data_home();
    const std::unique_ptr<QObject> suite(suites()[arguments.takeAt(1)]());
    return QTest::qExec(suite.get(), arguments);
}

} // namespace kneepoint::test
