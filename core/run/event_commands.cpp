#include "core/run/event_commands.h"

#include "core/plan/secrets.h"

#include <QDeadlineTimer>
#include <QFileInfo>
#include <QStandardPaths>

namespace kneepoint {

Result<std::vector<Event>> runnable_events(const Plan& plan, bool allowed,
                                           const QProcessEnvironment& environment) {
    std::vector<Event> events = plan.events;
    for (Event& event : events) {
        if (event.command.isEmpty()) {
            continue;
        }
        if (!allowed) {
            return bad_input(
                QObject::tr(
                    "The plan runs commands on this machine:\n%1\nIf you trust them, add --allow-commands.")
                    .arg(describe_commands(without_secrets(plan).events)),
                "events");
        }
        const QString& program = event.command.first();
        if (QStandardPaths::findExecutable(program.contains('/') ? QFileInfo(program).absoluteFilePath()
                                                                 : program)
                .isEmpty()) {
            return bad_input(QObject::tr("The program \"%1\" cannot be found. Give its path, and each "
                                         "argument on its own: there is no shell.")
                                 .arg(program),
                             "events");
        }
        const auto command = filled_command(event, environment);
        if (!command) {
            return failure_of(command);
        }
        event.command = *command;
    }
    return events;
}

void EventCommands::start_due_by(double time_s) {
    while (started_.size() < events_.size() && events_[started_.size()].time_s <= time_s) {
        const QStringList& command = events_[started_.size()].command;
        auto& process = started_.emplace_back(command.isEmpty() ? nullptr : std::make_unique<QProcess>());
        if (process) {
            // The command's output must not get into ours, which may be JSON.
            process->setStandardInputFile(QProcess::nullDevice());
            process->setStandardOutputFile(QProcess::nullDevice());
            process->setProcessChannelMode(QProcess::ForwardedErrorChannel);
            process->start(command.first(), command.mid(1));
        }
    }
}

void EventCommands::finish() {
    constexpr int patience_ms = 150;
    QDeadlineTimer deadline(patience_ms);
    for (const auto& process : started_) {
        if (process && process->state() != QProcess::NotRunning &&
            !process->waitForFinished(static_cast<int>(deadline.remainingTime()))) {
            cut_short_.push_back(process.get());
            process->terminate();
        }
    }
    deadline.setRemainingTime(patience_ms);
    for (const auto& process : started_) {
        if (process && process->state() != QProcess::NotRunning &&
            !process->waitForFinished(static_cast<int>(deadline.remainingTime()))) {
            process->kill();
            process->waitForFinished();
        }
    }
}

QStringList EventCommands::faults() {
    QStringList all;
    for (const auto& process : started_) {
        QString& fault = all.emplace_back();
        if (!process || (process->state() != QProcess::NotRunning && !process->waitForFinished(0) &&
                         process->state() != QProcess::NotRunning)) {
            continue;
        }
        if (std::ranges::count(cut_short_, process.get()) > 0) {
            fault = QObject::tr("its command was ended with the run");
        } else if (process->error() == QProcess::FailedToStart) {
            fault = QObject::tr("its command could not start");
        } else if (process->exitStatus() == QProcess::CrashExit) {
            fault = QObject::tr("its command was killed");
        } else if (process->exitCode() != 0) {
            fault = QObject::tr("its command failed with status %1").arg(process->exitCode());
        }
    }
    return all;
}

} // namespace kneepoint
