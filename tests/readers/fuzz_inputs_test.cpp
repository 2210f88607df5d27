#include "tests/fuzz/targets.h"
#include "tests/support/checks.h"

#include <QDir>

namespace kneepoint::test::fuzz_inputs_test {

class FuzzInputsTest : public QObject {
    Q_OBJECT

    const QDir inputs_{source_file("tests/fuzz/inputs")};

private slots:
    void targets_and_folders_of_inputs_match() {
        QStringList names;
        std::ranges::transform(fuzz::targets(), std::back_inserter(names), &fuzz::Target::name);
        names.sort();
        QCOMPARE(inputs_.entryList(QDir::AllEntries | QDir::NoDotAndDotDot, QDir::Name), names);
    }

    void no_kept_input_breaks_its_reader_data() {
        QTest::addColumn<int>("target");
        QTest::addColumn<QString>("path");
        for (int i = 0; const fuzz::Target& target : fuzz::targets()) {
            for (const QFileInfo& file : QDir(inputs_.filePath(target.name)).entryInfoList(QDir::Files)) {
                QTest::addRow("%s/%s", target.name, qPrintable(file.fileName())) << i << file.filePath();
            }
            ++i;
        }
    }

    void no_kept_input_breaks_its_reader() {
        QFETCH(int, target);
        QFETCH(QString, path);
        const QString fault = fuzz::targets()[target].fault_with(read_file(path));
        QVERIFY2(fault.isEmpty(), qPrintable(fault));
    }
};

KNEEPOINT_SUITE(FuzzInputsTest)

} // namespace kneepoint::test::fuzz_inputs_test

#include "fuzz_inputs_test.moc"
