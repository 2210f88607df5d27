#pragma once

#include "core/import/jmx/jmx_tree.h"

#include <QStringList>

#include <optional>

namespace kneepoint::jmx {

/// The remarks and the error from reading one JMeter plan. Each starts with its element's type, name and
/// line.
class Report {
public:
    void unsupported(const Element& element, const QString& remark);
    /// Reports the element and its descendants as unsupported, except listeners and variables.
    void leave_out(const Element& element, const QString& remark = {});
    void note(const Element& element, const QString& remark);
    /// Fails the import. Only the first error is kept, so that callers need to check only once.
    void refuse(const Element& element, const QString& remark);

    /// Charges work, in characters written, against a budget: scopes, variables and loops multiply, so a
    /// small file could take forever. Returns false once the plan is refused, for this or any other reason.
    bool spend(qint64 chars);

    const std::optional<Error>& fault() const { return fault_; }
    const QStringList& unsupported() const { return unsupported_; }
    const QStringList& notes() const { return notes_; }

private:
    void add(QStringList& list, const Element& element, const QString& remark);

    QStringList unsupported_;
    QStringList notes_;
    std::optional<Error> fault_;
    qint64 spent_ = 0;
};

} // namespace kneepoint::jmx
