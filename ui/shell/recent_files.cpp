#include "ui/shell/recent_files.h"

#include <QFileInfo>
#include <QSettings>

namespace kneepoint {
namespace {

constexpr const char* recent_files_key = "files/recent";

} // namespace

RecentFiles::RecentFiles(QWidget* parent) : QMenu(tr("Open &recent"), parent) {
    setObjectName("recent_files");
    connect(this, &QMenu::aboutToShow, this, &RecentFiles::rebuild);
}

void RecentFiles::remember(const QString& path) {
    QStringList paths =
        QStringList(QFileInfo(path).absoluteFilePath()) + QSettings().value(recent_files_key).toStringList();
    paths.removeDuplicates();
    QSettings().setValue(recent_files_key, QStringList(paths.mid(0, 9)));
}

void RecentFiles::rebuild() {
    clear();
    for (const QString& path : QSettings().value(recent_files_key).toStringList()) {
        const QString shown =
            fontMetrics().elidedText(path.simplified(), Qt::ElideMiddle, 520).replace('&', "&&");
        addAction(QString("&%1  %2").arg(QString::number(actions().size() + 1), shown), this,
                  [this, path] { emit chosen(path); });
    }
    const bool is_empty = isEmpty();
    addSeparator();
    addAction(is_empty ? tr("None yet") : tr("&Clear the list"), this, [] {
        QSettings().remove(recent_files_key);
    })->setEnabled(!is_empty);
}

} // namespace kneepoint
