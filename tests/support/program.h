#pragma once

#include <QJsonObject>
#include <QProcess>

#include <csignal>

namespace kneepoint::test {

struct Ended {
    int status = 0;
    QString output;
    QString errors;

    /// Undefined unless the output is one JSON object and nothing else.
    QJsonValue json() const;
};

QStringList program_path();

/// Points XDG_DATA_HOME at a folder that lasts as long as this process, so that no run reaches the user's
/// history.
void use_scratch_data_home();

/// The built `kneepoint`, started with no display.
class Program {
public:
    /// `wrapper` is a command that gets the program and its arguments.
    explicit Program(const QStringList& arguments, const QStringList& wrapper = {});

    bool is_running() { return !process_.waitForFinished(0) && process_.state() != QProcess::NotRunning; }

    qint64 pid() const { return process_.processId(); }
    void signal(int number) const;
    /// False if it ends first, or takes very long.
    bool wait_for_error_text(const QByteArray& text);
    Ended wait();

private:
    QProcess process_;
};

inline Ended kneepoint(const QStringList& arguments) {
    return Program(arguments).wait();
}

} // namespace kneepoint::test
