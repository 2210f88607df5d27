#include "tests/support/checks.h"
#include "tests/support/program.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

namespace kneepoint::test::interface_test {

namespace {

/// Each field as `outer.inner`, through arrays.
QStringList fields_of(const QJsonValue& value, const QString& prefix = {}) {
    QStringList fields;
    for (const QJsonArray items = value.toArray(); const QJsonValue item : items) {
        fields << fields_of(item, prefix);
    }
    for (const QStringList keys = value.toObject().keys(); const QString& key : keys) {
        fields << prefix + key << fields_of(value[key], prefix + key + '.');
    }
    return fields;
}

QString stored_run() {
    return source_file("tests/data/format-1.kneepoint");
}

/// The names under each key of a section of the file that `names_now` does not give for that key.
QStringList lost_names(const char* section, const std::function<QStringList(const QString&)>& names_now) {
    const QJsonValue promised =
        QJsonDocument::fromJson(read_file(source_file("tests/data/interface.json")))[section];
    const QStringList keys = promised.toObject().keys();
    QStringList lost = keys.isEmpty() ? QStringList{section} : QStringList();
    for (const QString& key : keys) {
        const QStringList now = names_now(key);
        for (const QStringList names = promised[key].toVariant().toStringList();
             const QString& name : names) {
            if (!now.contains(name)) {
                lost << key + ": " + name;
            }
        }
    }
    return lost;
}

} // namespace

/// Users' scripts rely on the names in tests/data/interface.json, so that file only grows.
class InterfaceTest : public QObject {
    Q_OBJECT

private slots:
    void no_flag_is_lost() {
        const auto flags = [](const QString& command) {
            return test::kneepoint({command, "--help"}).output.simplified().split(' ');
        };
        QCOMPARE(lost_names("flags", flags), QStringList());
    }

    void no_json_field_is_lost() {
        const auto fields = [](const QString& command) {
            return fields_of(
                test::kneepoint(command.split(' ').replaceInStrings("RUN", stored_run()) << "--json").json());
        };
        QCOMPARE(lost_names("fields", fields), QStringList());
    }

    void no_csv_column_is_lost() {
        const auto columns = [](const QString& flag) {
            const QTemporaryDir folder;
            test::kneepoint({"analyze", stored_run(), flag, folder.filePath("out.csv")});
            return QString(read_file(folder.filePath("out.csv"))).section('\n', 0, 0).trimmed().split(',');
        };
        QCOMPARE(lost_names("columns", columns), QStringList());
    }
};

KNEEPOINT_SUITE(InterfaceTest)

} // namespace kneepoint::test::interface_test

#include "interface_test.moc"
