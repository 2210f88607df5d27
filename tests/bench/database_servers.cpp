#include "tests/bench/database_servers.h"

#include "tests/support/checks.h"

#include <csignal>

#include <unistd.h>

namespace kneepoint::bench {

Postgres::Postgres() {
    const QDir versions("/usr/lib/postgresql");
    const QString programs =
        versions.filePath(versions.entryList(QDir::Dirs | QDir::NoDotAndDotDot).value(0)) + "/bin/";
    // PostgreSQL refuses to run as root.
    const QStringList as_user = geteuid() == 0 ? QStringList{"--reuid=nobody", "--regid=nogroup",
                                                             "--clear-groups", "--pdeathsig=keep"}
                                               : QStringList();
    QFile::setPermissions(file(""), QFile::permissions(file("")) | QFile::WriteOther | QFile::ExeOther |
                                        QFile::ReadOther);
    test::output_of("setpriv", as_user + QStringList{programs + "initdb", "--auth=trust", "--username=shop",
                                                     "--no-sync", file("data")});
    start(test::installed("setpriv"),
          as_user + QStringList{programs + "postgres", "-D", file("data"), "-h", "127.0.0.1", "-p",
                                QString::number(port()), "-k", ""},
          SIGINT);
}

PostgresExporter::PostgresExporter(const Postgres& database) {
    start(test::installed("env"),
          {"DATA_SOURCE_NAME=" + database.address(), test::installed("prometheus-postgres-exporter"),
           QString("--web.listen-address=127.0.0.1:%1").arg(port())});
}

GoShop::GoShop(const Postgres& database, int connections) {
    test::put_file(file("shop.go"), R"go(
package main

import (
	"database/sql"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	_ "github.com/lib/pq"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func main() {
	database, _ := sql.Open("postgres", os.Args[2])
	connections, _ := strconv.Atoi(os.Args[3])
	database.SetMaxOpenConns(connections)
	database.SetMaxIdleConns(connections)
	prometheus.MustRegister(collectors.NewDBStatsCollector(database, "shop"))
	http.Handle("/metrics", promhttp.Handler())
	http.HandleFunc("/query", func(response http.ResponseWriter, request *http.Request) {
		if _, failure := database.Exec("SELECT pg_sleep($1)", request.FormValue("seconds")); failure != nil {
			http.Error(response, failure.Error(), 500)
		}
	})
	var lock sync.Mutex
	http.HandleFunc("/locked", func(response http.ResponseWriter, request *http.Request) {
		length, _ := time.ParseDuration(request.FormValue("seconds") + "s")
		lock.Lock()
		defer lock.Unlock()
		for start := time.Now(); time.Since(start) < length; {
		}
	})
	http.ListenAndServe("127.0.0.1:"+os.Args[1], nil)
}
)go");
    // The libraries are Debian's, so nothing is fetched.
    test::output_of("env", {"GO111MODULE=off", "GOPATH=/usr/share/gocode", "CGO_ENABLED=0", "go", "build",
                            "-o", file("shop"), file("shop.go")});
    start(file("shop"), {QString::number(port()), database.address(), QString::number(connections)});
}

} // namespace kneepoint::bench
