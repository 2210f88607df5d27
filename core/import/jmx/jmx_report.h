#pragma once

#include "core/import/jmx/jmx_tree.h"

#include <QStringList>

#include <optional>

namespace kneepoint::jmx {

/// What the reading of one JMeter plan has to say. Each remark starts with its element's type, name and line.
class Report {
public:
    void unsupported(const Element& element, const QString& remark);
    /// Lists the element, and each below it but for listeners.
    void leave_out(const Element& element, const QString& remark = {});
    void note(const Element& element, const QString& remark);
    /// Keeps the first fault, so that callers check once.
    void refuse(const Element& element, const QString& remark);

    /// Counts work, in letters written. Scopes, variables and loops multiply, so a small file could take
    /// without end. False once the plan is refused, for this or any other reason.
    bool spend(qint64 letters);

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
