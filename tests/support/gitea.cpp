#include "tests/support/gitea.h"

#include "tests/support/checks.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

namespace kneepoint::test {
namespace {

QString gitea_program() {
    return source_file("build/gitea/bin/gitea");
}

} // namespace

bool Gitea::is_installed() {
    return QFileInfo(gitea_program()).isExecutable();
}

Gitea::Gitea() {
    put_file(file("app.ini"), QString(R"(
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %1
ROOT_URL = http://127.0.0.1:%1/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
)")
                                  .arg(port())
                                  .toUtf8());
    start(gitea_program(), {"-w", file("."), "-c", file("app.ini"), "web"});
    call("/version");
    add_user("ann", password);
    call("/user/repos", R"({"name": "rocket"})");
    for (int number = 0; number < 4; ++number) {
        call("/repos/ann/rocket/issues", R"({"title": "A problem"})");
    }
}

void Gitea::add_user(const QString& name, const QString& own_password) const {
    output_of("env", {gitea_program(), "-w", file("."), "-c", file("app.ini"), "admin", "user", "create",
                      "--username", name, "--password", own_password, "--email", name + "@example.test",
                      "--must-change-password=false"});
}

int Gitea::issues_by(const QString& user) const {
    return static_cast<int>(
        QJsonDocument::fromJson(call("/repos/ann/rocket/issues?limit=50&created_by=" + user)).array().size());
}

int Gitea::issues() const {
    return QJsonDocument::fromJson(call("/repos/ann/rocket"))["open_issues_count"].toInt();
}

QByteArray Gitea::call(const QString& path, const QString& posted) const {
    return output_of("curl", QStringList{"--silent", "--noproxy", "*", "--user", QString("ann:") + password,
                                         url("/api/v1" + path)} +
                                 (posted.isEmpty() ? QStringList()
                                                   : QStringList{"--header", "Content-Type: application/json",
                                                                 "--data", posted}))
        .value();
}

} // namespace kneepoint::test
