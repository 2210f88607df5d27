#pragma once

#include <QStringList>

class QLineEdit;
class QWidget;

namespace kneepoint {

// These start in the folder that was used last, and return an empty result if the user cancels.

QString ask_file_to_open(QWidget* parent, const QString& title, const QString& filter);
QStringList ask_files_to_open(QWidget* parent, const QString& title);
/// `suffix` is added to a name that has none, before the question about overwriting.
QString ask_file_to_save(QWidget* parent, const QString& title, const QString& name, const QString& suffix);

/// Puts a button inside `field` that fills in a file's path as if it had been typed.
void add_file_chooser(QLineEdit& field);

} // namespace kneepoint
