#pragma once

#include "core/base/result.h"

#include <QProcessEnvironment>
#include <QStringList>

#include <vector>

namespace kneepoint {

/// A moment on the timeline whose effect is reported: a marker, or a local command.
struct Event {
    double time_s = 0;
    QString name;
    /// A program and its arguments, for no shell. Empty for a marker.
    QStringList command;

    bool operator==(const Event&) const = default;
};

QString label_of(const Event& event);
/// One line, which `QProcess::splitCommand` reads back.
QString command_line(const QStringList& command);
/// The command with each `${env:NAME}` filled in. Any other `${…}` stays, since it may be meant for a shell.
Result<QStringList> filled_command(const Event& event, const QProcessEnvironment& environment);
/// One line for each event that has a command.
QString describe_commands(const std::vector<Event>& events);

} // namespace kneepoint
