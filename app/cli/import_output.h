#pragma once

#include "app/cli/command.h"
#include "core/import/imported_plan.h"

namespace kneepoint {

/// What `import` and `record` share: the choice of what to keep, and the plan that they write.
class ImportOutput {
public:
    void declare(Arguments& arguments);

    /// Call it before the slow work. It also completes `options`.
    Result<> prepare(const QStringList& inputs);
    Result<Exit> write(const ImportSource& source) const;

    const QString& path() const { return to_; }

    ImportOptions options;

private:
    QString to_;
    std::optional<QString> base_;
    QStringList values_;
    bool force_ = false;
    bool json_ = false;
};

} // namespace kneepoint
