#include "tests/support/checks.h"
#include "tests/support/program.h"
#include "tests/support/servers.h"

#include <QTemporaryDir>

#include <csignal>

namespace kneepoint::test::names_test {

class NamesTest : public QObject {
    Q_OBJECT

    Nginx nginx;
    QTemporaryDir folder;

    /// Has the program see the file `hosts` as /etc/hosts.
    QStringList with_hosts(const QByteArray& hosts) {
        put_file(folder.filePath("hosts"), hosts);
        return {"unshare",
                "-rm",
                "sh",
                "-c",
                R"(mount --bind "$0" /etc/hosts && RESOLV_MULTI=on exec "$@")",
                folder.filePath("hosts")};
    }

    static qsizetype logged_at(const QByteArray& address, const QByteArrayList& log) {
        return std::ranges::count_if(log, [&](const QByteArray& line) { return line.endsWith(address); });
    }

private slots:
    void init() {
        if (QProcess::execute("unshare", {"-rm", "true"}) != 0) {
            QSKIP("This user may make no namespace.");
        }
        nginx.take_log();
    }

    void an_address_that_is_left_out_is_named() {
        const QJsonValue summary =
            Program({"run", QString("shop.test:%1").arg(nginx.port()), "--profile", "0:20,1:20", "--json"},
                    with_hosts("127.0.0.1 shop.test\n127.0.0.2 shop.test\n127.0.0.3 shop.test\n"))
                .wait()
                .json();
        QCOMPARE(summary["failed"], 0);
        VERIFY_CONTAINS(summary["notes"][0].toString(), "got no load while that lasted: 127.0.0.3.");
        const QByteArrayList log = nginx.take_log();
        QVERIFY(logged_at("127.0.0.1", log) > 0 && logged_at("127.0.0.2", log) > 0);
    }

    void the_load_follows_a_name_that_moves() {
        Program program(
            {"run", QString("shop.test:%1").arg(nginx.port()), "--profile", "0:20,600:20", "--json"},
            with_hosts("127.0.0.2 shop.test\n"));
        QByteArrayList log;
        QTRY_VERIFY(logged_at("127.0.0.2", log << nginx.take_log()) > 0);
        QFile hosts(folder.filePath("hosts"));
        QVERIFY(hosts.open(QIODevice::ReadWrite) && hosts.write("127.0.0.1") > 0 && hosts.flush());
        QTRY_VERIFY(logged_at("127.0.0.1", log << nginx.take_log()) > 0);
        program.signal(SIGINT);
        VERIFY_CONTAINS(program.wait().json()["notes"][0].toString(), "changed during the run");
    }
};

KNEEPOINT_SUITE(NamesTest)

} // namespace kneepoint::test::names_test

#include "names_test.moc"
