#include "core/metrics/encoding.h"
#include "core/report/summary_json.h"
#include "core/store/run_file.h"
#include "core/store/run_schema.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

#include <random>

namespace kneepoint::test::damage_test {

class DamageTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;
    QString path = folder.filePath("run");

    static QByteArray stored(int format) {
        return read_file(source_file(QString("tests/data/format-%1.kneepoint").arg(format)));
    }

    static bool same(const Run& first, const Run& second) {
        const auto described = [](const Run& run) {
            return std::tuple(run.info.name, run.info.started, run.info.state, run.info.duration_s,
                              run.info.observed_s, run_schema::details_of(run.info, {}),
                              encode_interval(run.totals));
        };
        return first.series == second.series && first.watched == second.watched &&
               first.plan == second.plan && described(first) == described(second);
    }

private slots:
    /// KNEEPOINT_FLIPS sets how many bits are tried.
    void a_flipped_bit_is_refused_or_changes_nothing() {
        const QByteArray sound = stored(3);
        put_file(path, sound);
        const Run expected = load_run(path).value();
        const QJsonObject expected_range = range_json(load_range(path, 1, 3).value());
        std::mt19937 random(14);
        const int flips = std::max(60, qEnvironmentVariableIntValue("KNEEPOINT_FLIPS"));
        int refused = 0;
        for (int flip = 0; flip < flips; ++flip) {
            // Every fourth is in the header or the schema, at the two ends of the first page.
            const auto place = static_cast<qsizetype>(flip % 8 == 0   ? random() % 120
                                                      : flip % 8 == 1 ? 4095 - random() % 700
                                                                      : random() % sound.size());
            QByteArray bytes = sound;
            bytes[place] = static_cast<char>(bytes[place] ^ (1 << (random() % 8)));
            put_file(path, bytes);
            const auto run = load_run(path);
            const auto range = load_range(path, 1, 3);
            const QByteArray where = "byte " + QByteArray::number(place) + fault_of(run).toUtf8();
            QVERIFY2(run ? same(*run, expected) : fault_of(run).contains("damaged"), where);
            QVERIFY2(range ? range_json(*range) == expected_range : fault_of(range).contains("damaged"),
                     where);
            refused += run && range ? 0 : 1;
        }
        QVERIFY(refused > flips / 10);
    }

    void a_changed_row_is_refused_data() {
        QTest::addColumn<int>("format");
        QTest::addColumn<QString>("change");
        const auto add = [](int format, const char* change) {
            QTest::addRow("%d: %s", format, change) << format << change;
        };
        for (const int format : {1, 2, 3}) {
            add(format, "DELETE FROM seconds WHERE second = (SELECT max(second) FROM seconds)");
            add(format, "UPDATE seconds SET second = 50 WHERE second = 1");
            add(format, "DELETE FROM intervals WHERE slice = 5");
            add(format, "DELETE FROM intervals WHERE slice = (SELECT max(slice) FROM intervals)");
            add(format,
                "UPDATE intervals SET cbor = (SELECT cbor FROM intervals WHERE slice = 2) WHERE slice = 5");
            add(format, "UPDATE run SET state = 'finishes'");
            add(format, "DELETE FROM plan");
        }
        add(3, "UPDATE run SET duration_s = duration_s / 2");
        add(3, "UPDATE plan SET json = replace(json, 'deploy', 'deplox')");
        add(3, "PRAGMA user_version = 2");
        add(2, "PRAGMA user_version = 3");
    }

    void a_changed_row_is_refused() {
        QFETCH(const int, format);
        QFETCH(const QString, change);
        put_file(path, stored(format));
        Database(path).run(change);
        VERIFY_CONTAINS(
            fault_of(load_run(path).and_then([&](const Run&) { return load_range(path, 0, 100); })),
            "damaged");
    }

    void the_texts_of_an_old_format_are_masked() {
        put_file(path, stored(2));
        Database(path).run("UPDATE run SET name = 'localhost/?key=PRIVATE', details = json_set(details, "
                           "'$.examples[0][4]', "
                           "'HTTP/1.1 302 Found' || char(10) || 'Location: /back?code=PRIVATE' || char(10) "
                           "|| 'X-Id: PRIVATE')");
        const RunInfo info = load_run(path).value().info;
        QCOMPARE(info.name, "localhost/?key=•••");
        QCOMPARE(info.examples.at(0).response, "HTTP/1.1 302 Found\nLocation: /back?code=•••\nX-Id: •••");
    }

    void renaming_does_not_make_a_damaged_run_look_sound() {
        put_file(path, stored(3));
        Database(path).run("UPDATE run SET duration_s = 1");
        VERIFY_CONTAINS(fault_of(rename_run(path, "new")), "damaged");
    }

    void text_that_sqlite_would_convert_is_no_damage() {
        put_file(path, stored(3));
        const QString name = QString("a") + QChar(0xffff) + QChar(0xd800) + QChar(0) + "12";
        QVERIFY(rename_run(path, name));
        QVERIFY(load_run(path).value().info.name.endsWith("12"));
    }
};

KNEEPOINT_SUITE(DamageTest)

} // namespace kneepoint::test::damage_test

#include "damage_test.moc"
