#include "core/import/profile_table.h"
#include "tests/support/checks.h"
#include "tests/support/suite.h"

#include <QTest>

namespace kneepoint::test::profile_table_test {

class ProfileTableTest : public QObject {
    Q_OBJECT

private slots:
    void a_table_is_read_as_people_save_it() {
        for (const char* text :
             {"0,0\n60,12.5\n120,1200", "time;rate\r\n0;0\r\n60;12,5\r\n120;1200\r\n;\r\n",
              "Friday's load\n\nTime\tVU/s\n0\t0\n60\t12.5\n120\t1,200.0\n",
              "\"minute\",\"rate\"\n0,0\n1,\"12,5\"\n2,1200", "0s,0\n1m,12.5\n2m,1200",
              "Shop, 2025\nusers,note,time\n0,,0\n12.5,lunch,60\n1200,,120",
              "09:59:00,0\n10:00:00,12.5\n10:01:00,1200",
              "2025-12-31T23:59:00Z,0\n2026-01-01T01:00:00+01:00,12.5\n2026-01-01T00:01:00Z,1200",
              "1700000000000,0\n1700000060000,12.5\n1700000120000,1200"}) {
            const Result<Profile> read = profile_from_table(text);
            VERIFY_OK(read);
            QVERIFY2(*read == profile("0:0,60:12.5,120:1200"), text);
        }
    }

    void what_is_unclear_is_refused_with_its_cause() {
        for (const auto& [text, words] : {std::pair("0;0\n60;1,200", "decimals or for thousands"),
                                          {"0:00,0\n1:30,5", "hours and minutes"},
                                          {"0,1,2\n5,1,2", "two columns"},
                                          {"0,0\n5,many", "Line 2"},
                                          {"Dear all", "no rows"},
                                          {"t,y\n0,n/a\n5,1\n9,1", "Line 2"},
                                          {"t,y\n0,\n5,1\n9,1", "missing"},
                                          {"0,0\n9,5\n3,5", "Point 3"},
                                          {"1/2/2025 10:00,1\n2/2/2025 10:00,1", "either order"}}) {
            VERIFY_CONTAINS(fault_of(profile_from_table(text)), words);
        }
    }
};

KNEEPOINT_SUITE(ProfileTableTest)

} // namespace kneepoint::test::profile_table_test

#include "profile_table_test.moc"
