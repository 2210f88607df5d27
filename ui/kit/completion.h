#pragma once

#include <QStringList>

#include <functional>

class QLineEdit;
class QPlainTextEdit;

namespace kneepoint {

/// Gives the names that can stand in `${…}`.
using ValueNames = std::function<QStringList()>;

/// Offers the names in a list, once the user has typed `${`.
void complete_placeholders(QLineEdit& field, const ValueNames& names);
void complete_placeholders(QPlainTextEdit& field, const ValueNames& names);

/// A field for a part of the plan. It takes long text, and leaves Undo and Redo to the window.
QLineEdit* make_plan_line(const char* name, const QString& accessible_name, const QString& placeholder = {});

} // namespace kneepoint
