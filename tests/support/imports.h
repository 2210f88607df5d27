#pragma once

#include "core/import/plan_import.h"

#include <QTemporaryDir>

namespace kneepoint::test {

/// Imports files of its own making, in a folder that lasts as long as it does.
class Importing {
public:
    QString path(const QString& name) const { return folder_.filePath(name); }

    Result<ImportedPlan> attempt(const QByteArrayList& files, const ImportOptions& options = {}) const;
    /// Its plan is the one that was saved, and read again. A failure ends the test program.
    ImportedPlan imported(const QByteArrayList& files, const ImportOptions& options = {}) const;

private:
    QTemporaryDir folder_;
};

/// JSON in which ` stands for a double quote.
QByteArray with_quotes(QByteArray text);

/// All that an import tells the user.
QString told(const ImportedPlan& imported);
/// Tries each scenario once, and returns the first fault, or empty text.
QString fault_in_trying(const Plan& plan);

} // namespace kneepoint::test
