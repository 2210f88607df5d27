#include "core/record/browser.h"

#include "core/base/files.h"
#include "core/platform/system.h"

#include <QJsonDocument>
#include <QStandardPaths>
#include <QThread>

namespace kneepoint {

Result<QString> find_browser() {
    const QString chosen = qEnvironmentVariable("KNEEPOINT_BROWSER");
    const QStringList usual{"chromium",       "chromium-browser", "google-chrome", "google-chrome-stable",
                            "microsoft-edge", "brave-browser"};
    for (const QString& name : chosen.isEmpty() ? usual : QStringList(chosen)) {
        if (const QString path = QStandardPaths::findExecutable(
                name.contains('/') ? QFileInfo(name).absoluteFilePath() : name);
            !path.isEmpty()) {
            return path;
        }
    }
    return cannot_run(
        (chosen.isEmpty() ? QObject::tr("Recording needs Chromium or Chrome, and neither is installed.")
                          : QObject::tr("KNEEPOINT_BROWSER names %1, which is no program.").arg(chosen)) +
        ' ' +
        QObject::tr(
            "Install one, as with \"sudo apt install chromium\", or set KNEEPOINT_BROWSER to its path. "
            "Or save a HAR file from the Network tab of any browser's developer tools, and import that."));
}

Browser::Browser(const QString& program) {
    // The browser reads descriptor 3 and writes 4. The shell moves our pipes there.
    QStringList arguments{"-c",
                          R"(exec "$0" "$@" 3<&0 4>&1 </dev/null >&2)",
                          program,
                          "--remote-debugging-pipe",
                          "--user-data-dir=" + profile_.path(),
                          "--no-first-run",
                          "--no-default-browser-check",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-sync",
                          "--password-store=basic",
                          "about:blank"};
    if (runs_as_root()) {
        // It refuses to start otherwise.
        arguments << "--no-sandbox";
    }
    if (profile_.isValid()) {
        // It must neither offer to save the typed password, nor have that looked up among leaked ones.
        QDir(profile_.path()).mkdir("Default");
        write_file(
            profile_.filePath("Default/Preferences"),
            R"({"credentials_enable_service": false, "profile": {"password_manager_leak_detection": false}})");
        process_.start("sh", arguments);
        process_.waitForStarted();
    }
}

Browser::~Browser() {
    constexpr int closing_ms = 5000;
    send({}, "Browser.close");
    process_.closeWriteChannel();
    if (process_.state() != QProcess::NotRunning && !process_.waitForFinished(closing_ms)) {
        process_.kill();
        process_.waitForFinished();
    }
    // Its helper processes may still be writing there, and the profile holds the user's session.
    for (int tries = 0; tries < 20 && profile_.isValid() && !profile_.remove(); ++tries) {
        QThread::msleep(100);
    }
}

int Browser::send(const QString& session, const QString& method, const QJsonObject& parameters) {
    QJsonObject message{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
    if (!session.isEmpty()) {
        message["sessionId"] = session;
    }
    if (process_.state() == QProcess::Running) {
        process_.write(QJsonDocument(message).toJson(QJsonDocument::Compact) + '\0');
    }
    return last_id_;
}

std::optional<std::vector<QJsonObject>> Browser::receive() {
    constexpr int moment_ms = 50;
    constexpr qsizetype kept_errors = 2000;
    process_.waitForReadyRead(moment_ms);
    errors_ = (errors_ + process_.readAllStandardError()).right(kept_errors);
    const QByteArray fresh = process_.readAllStandardOutput();
    if (fresh.isEmpty() && process_.state() == QProcess::NotRunning) {
        return std::nullopt;
    }
    std::vector<QJsonObject> messages;
    qsizetype start = 0;
    for (qsizetype end = 0; (end = fresh.indexOf('\0', start)) >= 0; start = end + 1) {
        messages.push_back(
            QJsonDocument::fromJson(std::exchange(unread_, {}) + fresh.sliced(start, end - start)).object());
    }
    unread_ += fresh.sliced(start);
    return messages;
}

QString Browser::complaint() const {
    const QStringList lines = QString::fromUtf8(errors_).split('\n', Qt::SkipEmptyParts);
    return profile_.isValid() ? lines.mid(std::max<qsizetype>(0, lines.size() - 3)).join('\n')
                              : profile_.errorString();
}

} // namespace kneepoint
