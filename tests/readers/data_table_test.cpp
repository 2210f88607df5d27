#include "core/plan/data_table.h"
#include "tests/support/checks.h"

#include <QTemporaryDir>

namespace kneepoint::test::data_table_test {

class DataTableTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder;

    /// "user|pass: ann|1|bob|2", or the error's message.
    QString read(const QByteArray& content, const QStringList& columns = {}, DataSource source = {}) {
        const QString path = folder.filePath("data.csv");
        put_file(path, content);
        std::tie(source.file, source.columns) = std::tie(path, columns);
        const auto table = read_data_table(source);
        QStringList cells;
        for (std::size_t i = 0; table && i < table->ends.size(); ++i) {
            cells << table->cell(i / table->columns.size(), i % table->columns.size());
        }
        return table ? table->columns.join('|') + ": " + cells.join('|') : table.error().message;
    }

private slots:
    void a_table_reads_as_spreadsheets_and_people_leave_it() {
        for (const QByteArray& content : QByteArrayList{
                 "user,pass\nann,007\nbob,TRUE", "\xef\xbb\xbfuser,pass\r\nann,007\r\nbob,TRUE\r\n",
                 "user;pass\rann;007\rbob;TRUE\r", "user\tpass\nann\t007\nbob\tTRUE\n",
                 "sep=;\nuser;pass\nann;007\nbob;TRUE\n", "\"user\", \"pass\"\n\"ann\", 007\nbob, TRUE\n",
                 "Test users\nExported on Monday\n\nuser;pass\nann;007\nbob;TRUE\n",
                 "Test users,,\n,,\nuser,pass,\nann,007,\n,,\n\nbob,TRUE,\n",
                 "user,pass\n\nann,007\n\nbob,TRUE\n",
                 "Users\nuser,pass\nann,007\nUsers\nuser,pass\nbob,TRUE\n",
                 "user,pass\nann,007\n\xef\xbb\xbfuser,pass\nbob,TRUE\n"}) {
            QCOMPARE(read(content), "user|pass: ann|007|bob|TRUE");
        }
    }

    void what_is_stated_is_not_guessed() {
        QCOMPARE(read("a;b,c\n1;2,3\n", {}, {.separator = ','}), "a;b|c: 1;2|3");
        QCOMPARE(read("name\nGr\xf6\xdf\x65 \x80\n", {}, {.encoding = "windows-1252"}), "name: Größe €");
        QCOMPARE(read("x,y\n1,2\n", {"a", "b"}, {.skips_first_line = true}), "a|b: 1|2");
        const QByteArray odd = "a,b\n 1 ,\"x,\"\"y\"\"\nz\"\n\n# 2\n";
        QCOMPARE(read(odd, {}, {.is_exact = true}), "a|b:  1 |x,\"y\"\nz|||# 2|");
        QCOMPARE(read("\"1\",{\"a\": 2}\n", {"a", "b"}, {.is_exact = true, .keeps_quotes = true}),
                 "a|b: \"1\"|{\"a\": 2}");
    }

    void a_mark_that_the_header_lacks_is_part_of_a_value() {
        QCOMPARE(read("id,agent\n1,A (X11; Linux)\n2,B (Mac; Intel)\n3,C (a; b)\n"),
                 "id|agent: 1|A (X11; Linux)|2|B (Mac; Intel)|3|C (a; b)");
        QCOMPARE(read("agent\nA (X11; Linux)\nB (Mac; Intel)\nC (a; b)\n"),
                 "agent: A (X11; Linux)|B (Mac; Intel)|C (a; b)");
        QCOMPARE(read("price;tax\n1,5;0,2\n2,5;0,4\n"), "price|tax: 1,5|0,2|2,5|0,4");
    }

    void quotes_keep_separators_spaces_and_line_breaks() {
        QCOMPARE(read("a,b\n\" x,y \",\"say \"\"hi\"\"\nnow\"\n"), "a|b:  x,y |say \"hi\"\nnow");
    }

    void one_columns_title_is_a_remark_or_stands_above_an_empty_line() {
        QCOMPARE(read("Test users\n\nuser\nann\nbob\n"), "user: ann|bob");
        QCOMPARE(read("user\n\nann\nbob\n"), "user: ann|bob");
        QCOMPARE(read("# Exported today\nuser\nann\nbob\n"), "user: ann|bob");
    }

    void short_rows_are_filled_with_empty_values() {
        QCOMPARE(read("a,b,c\n1\n2,,3\n4\n"), "a|b|c: 1|||2||3|4||");
    }

    void no_row_or_cell_is_left_out_or_changed_in_silence() {
        const auto warnings = [&](const QByteArray& content, const QStringList& columns = {}) {
            const QString table = read(content, columns);
            return table + ' ' + read_data_table({folder.filePath("data.csv"), columns})->warnings.join(' ');
        };
        VERIFY_CONTAINS(warnings("user\nadmin\nuser\nguest\n"),
                        "user: admin|guest data.csv, line 3: this repeats the header");
        VERIFY_CONTAINS(warnings("a,b\r\n# staging\r\n1,2\r\n"),
                        "a|b: 1|2 data.csv, line 2: this is taken for a remark");
        VERIFY_CONTAINS(warnings("a,b\n\"1\n1\",2\n3, x \n"), "3|x data.csv, line 4: the spaces");
        VERIFY_CONTAINS(warnings("Smith, John\n", {"name"}),
                        "name: Smith data.csv, line 1: data.columns names fewer");
        QCOMPARE(warnings("user\n\"user\"\n\n\"\"\n\"# 1\"\n#ff0000\n"), "user: user||# 1|#ff0000 ");
        QCOMPARE(warnings("a, b\n1, 2\n"), "a|b: 1|2 ");
    }

    void named_columns_need_no_header() {
        QCOMPARE(read("ann;1;x\nbob;2;y\n", {"user", "pass"}), "user|pass: ann|1|bob|2");
        QCOMPARE(read("user,pass\nann,1\n", {"user", "pass"}), "user|pass: ann|1");
    }

    void a_fault_is_named_with_its_line() {
        VERIFY_CONTAINS(read("a,b\n1,2\n3,4,5\n"), "line 3: this row has more cells");
        VERIFY_CONTAINS(read("a,b\nx,y,z\nu,v,w\nr,s,t\n"), "line 2: this row has more cells");
        VERIFY_CONTAINS(read("a,b\n1,\"2\n3,4\n5,6\n"), "line 2: a quote");
        VERIFY_CONTAINS(read("a,a\n1,2\n"), "line 1: two columns are named \"a\"");
        VERIFY_CONTAINS(read("a,b\n"), "no rows");
        VERIFY_CONTAINS(read(""), "no rows");
        VERIFY_CONTAINS(read(QByteArray("a,").repeated(2000)), "1,000 columns");
    }
};

KNEEPOINT_SUITE(DataTableTest)

} // namespace kneepoint::test::data_table_test

#include "data_table_test.moc"
