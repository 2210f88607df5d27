#include "ui/kit/file_dialogs.h"

#include "ui/kit/widgets.h"

#include <QAction>
#include <QFileDialog>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSettings>

namespace kneepoint {
namespace {

QString last_folder() {
    return QSettings().value("files/folder", QDir::currentPath()).toString();
}

QString chosen_in(QFileDialog& dialog) {
    if (dialog.exec() != QDialog::Accepted) {
        return {};
    }
    const QString path = dialog.selectedFiles().value(0);
    QSettings().setValue("files/folder", QFileInfo(path).absolutePath());
    return path;
}

} // namespace

QString ask_file_to_open(QWidget* parent, const QString& title, const QString& filter) {
    QFileDialog dialog(parent, title, last_folder(), filter);
    dialog.setFileMode(QFileDialog::ExistingFile);
    return chosen_in(dialog);
}

QStringList ask_files_to_open(QWidget* parent, const QString& title) {
    QFileDialog dialog(parent, title, last_folder());
    dialog.setFileMode(QFileDialog::ExistingFiles);
    return chosen_in(dialog).isEmpty() ? QStringList() : dialog.selectedFiles();
}

QString ask_file_to_save(QWidget* parent, const QString& title, const QString& name, const QString& suffix) {
    QFileDialog dialog(parent, title, last_folder(),
                       QObject::tr("%1 files (*.%2)").arg(suffix.toUpper(), suffix));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(QString(name).replace(QRegularExpression(R"([/\\:*?"<>|]+)"), "-").left(100) + '.' +
                      suffix);
    const QString path = chosen_in(dialog);
    // Qt takes the "2" of "report v1.2" for a suffix.
    const QString whole =
        path.isEmpty() || path.endsWith('.' + suffix, Qt::CaseInsensitive) ? path : path + '.' + suffix;
    const bool unasked = whole != path && QFileInfo::exists(whole);
    return !unasked || confirm(parent, QObject::tr("%1 exists.").arg(whole), QObject::tr("Replace it?"),
                               QObject::tr("Replace"))
               ? whole
               : QString();
}

void add_file_chooser(QLineEdit& field) {
    QAction* browse = field.addAction(QIcon(":/icons/folder.svg"), QLineEdit::TrailingPosition);
    browse->setText(QObject::tr("Choose a file…"));
    QObject::connect(browse, &QAction::triggered, &field, [&field] {
        if (const QString path = ask_file_to_open(&field, field.accessibleName(), {}); !path.isEmpty()) {
            field.selectAll();
            field.insert(path);
        }
    });
}

} // namespace kneepoint
