#pragma once

#include "core/base/result.h"

#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

namespace kneepoint {

/// The program that `KNEEPOINT_BROWSER` names, or else an installed Chromium, Chrome, Edge or Brave.
Result<QString> find_browser();

/// A browser with a profile of its own, spoken to through its DevTools pipe. The profile goes with this
/// object.
class Browser {
public:
    explicit Browser(const QString& program);
    ~Browser();
    Q_DISABLE_COPY_MOVE(Browser)

    /// Returns the id that the reply will have. `session` is empty for the browser itself.
    int send(const QString& session, const QString& method, const QJsonObject& parameters = {});
    /// The replies and events that come within a moment. Nothing once the browser has ended.
    std::optional<std::vector<QJsonObject>> receive();
    /// The last lines that it printed.
    QString complaint() const;

private:
    QTemporaryDir profile_;
    QProcess process_;
    QByteArray unread_;
    QByteArray errors_;
    int last_id_ = 0;
};

} // namespace kneepoint
