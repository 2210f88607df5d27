#include "tests/support/scripted_browser.h"

#include "tests/support/checks.h"
#include "tests/support/servers.h"

#include <QRegularExpression>

namespace kneepoint::test {

ScriptedBrowser::ScriptedBrowser(const QByteArray& script) {
    put_file(folder_.filePath("manifest.json"), R"({"manifest_version": 3, "name": "User", "version": "1",
        "background": {"service_worker": "leave.js"},
        "content_scripts": [{"matches": ["http://127.0.0.1/*", "http://localhost/*"], "js": ["user.js"]}]})");
    put_file(folder_.filePath("leave.js"),
             "chrome.runtime.onMessage.addListener((_, from) => { chrome.tabs.remove(from.tab.id); });");
    put_file(folder_.filePath("user.js"),
             "const leave = () => chrome.runtime.sendMessage('leave'); const act = () => setTimeout(() => {" +
                 script +
                 "}, 300); document.readyState == 'complete' ? act() : addEventListener('load', act);");
    const QString program = folder_.filePath("browser");
    put_file(
        program,
        QString(
            "#!/bin/sh\necho \"$@\" >'%2/arguments'\nexec '%1' --headless --disable-gpu --no-proxy-server "
            "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' "
            "--load-extension='%2' \"$@\"\n")
            .arg(installed("chromium"), folder_.path())
            .toUtf8());
    QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner);
    qputenv("KNEEPOINT_BROWSER", program.toUtf8());
}

QString ScriptedBrowser::profile() const {
    return QRegularExpression("--user-data-dir=(\\S+)")
        .match(read_file(folder_.filePath("arguments")))
        .captured(1);
}

} // namespace kneepoint::test
