#include "tests/support/program.h"

#include <QJsonDocument>
#include <QTemporaryDir>

#include <csignal>

#include <sys/prctl.h>

namespace kneepoint::test {

QJsonValue Ended::json() const {
    const QJsonDocument document = QJsonDocument::fromJson(output.toUtf8());
    return document.isObject() ? QJsonValue(document.object()) : QJsonValue::Undefined;
}

QStringList program_path() {
    return {KNEEPOINT_PROGRAM};
}

void use_scratch_data_home() {
    static const QTemporaryDir folder;
    qputenv("XDG_DATA_HOME", QFile::encodeName(folder.path()));
}

Program::Program(const QStringList& arguments, const QStringList& wrapper) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
        environment.remove(name);
    }
    process_.setProcessEnvironment(environment);
    // It must not outlive a test that crashes.
    process_.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
    const QStringList command = wrapper + program_path() + arguments;
    process_.start(command.first(), command.mid(1));
    if (!process_.waitForStarted()) {
        qFatal("%s is not built.", KNEEPOINT_PROGRAM);
    }
}

bool Program::wait_for_error_text(const QByteArray& text) {
    process_.setReadChannel(QProcess::StandardError);
    while (!process_.peek(1 << 16).contains(text)) {
        if (!process_.waitForReadyRead()) {
            return false;
        }
    }
    return true;
}

void Program::signal(int number) const {
    if (pid() > 0) {
        kill(static_cast<pid_t>(pid()), number);
    }
}

Ended Program::wait() {
    process_.waitForFinished(300'000);
    const bool exited =
        process_.state() == QProcess::NotRunning && process_.exitStatus() == QProcess::NormalExit;
    return {exited ? process_.exitCode() : -1, process_.readAllStandardOutput(),
            process_.readAllStandardError()};
}

} // namespace kneepoint::test
