#pragma once

#include <QTemporaryDir>

namespace kneepoint::test {

/// While one exists, a recording gets a real Chromium with no window, in which `script` plays the user. It
/// runs on each page, once that has loaded, and may call `leave()` to close the browser.
class ScriptedBrowser {
public:
    explicit ScriptedBrowser(const QByteArray& script);
    ~ScriptedBrowser() { qunsetenv("KNEEPOINT_BROWSER"); }
    Q_DISABLE_COPY_MOVE(ScriptedBrowser)

    /// The folder of the profile that it was last given.
    QString profile() const;

private:
    QTemporaryDir folder_;
};

} // namespace kneepoint::test
