#pragma once

#include "core/import/jmx/jmx_tree.h"

#include <QSet>
#include <QStringList>

#include <optional>

namespace kneepoint::jmx {

/// Sentences on elements. One remark on many elements of a type makes one sentence, with their count and the
/// first few names.
class Remarks {
public:
    /// A `subject`, such as a variable, is named in place of the element.
    void add(const Element& element, const QString& remark, const QString& subject);
    QStringList sentences() const;

private:
    struct Kind {
        QString type;
        QString remark;
        QStringList first_names;
        QSet<QString> names;
    };

    std::vector<Kind> kinds_;
    QHash<QString, std::size_t> places_;
};

/// The remarks and the error from reading one JMeter plan.
class Report {
public:
    void unsupported(const Element& element, const QString& remark, const QString& subject = {});
    /// Reports the element as unsupported, with the samplers below it.
    void leave_out(const Element& element, const QString& remark = {});
    void note(const Element& element, const QString& remark, const QString& subject = {});
    /// Fails the import. Only the first error is kept, so that callers need to check only once.
    void refuse(const Element& element, const QString& remark);

    /// Charges work, in characters written, against a budget: scopes, variables and modules multiply, so a
    /// small file could take forever. Returns false once the plan is refused, for this or any other reason.
    bool spend(qint64 chars);

    const std::optional<Error>& fault() const { return fault_; }
    QStringList unsupported() const { return unsupported_.sentences(); }
    QStringList notes() const { return notes_.sentences(); }
    bool is_over_budget() const;
    /// Whether a whole element is left out, which may have set variables.
    bool lacks_elements() const { return lacks_elements_; }

private:
    Remarks unsupported_;
    Remarks notes_;
    std::optional<Error> fault_;
    qint64 spent_ = 0;
    bool lacks_elements_ = false;
};

} // namespace kneepoint::jmx
