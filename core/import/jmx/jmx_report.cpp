#include "core/import/jmx/jmx_report.h"

#include "core/import/import_limits.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

QString sentence(const Element& element, const QString& remark) {
    return QObject::tr("%1 \"%2\" (line %3): %4")
        .arg(element.type, element.name.simplified(), QString::number(element.line), remark);
}

} // namespace

void Report::add(QStringList& list, const Element& element, const QString& remark) {
    if (spend(100 + element.name.size() + remark.size())) {
        list << sentence(element, remark);
    }
}

void Report::unsupported(const Element& element, const QString& remark) {
    add(unsupported_, element, remark);
}

void Report::leave_out(const Element& element, const QString& remark) {
    if (element.role != Role::Listener && element.role != Role::Variables) {
        unsupported(element, remark.isEmpty()
                                 ? QObject::tr("Kneepoint has no such element, so it is left out.")
                                 : remark);
    }
    for (const Element& child : element.children) {
        leave_out(child, QObject::tr("It is left out with \"%1\".").arg(element.name.simplified()));
    }
}

void Report::note(const Element& element, const QString& remark) {
    add(notes_, element, remark);
}

void Report::refuse(const Element& element, const QString& remark) {
    if (!fault_) {
        fault_ = bad_input(sentence(element, remark)).value();
    }
}

bool Report::spend(qint64 chars) {
    spent_ += chars;
    if (spent_ > import_limits::expanded_chars && !fault_) {
        fault_ =
            bad_input(QObject::tr(
                          "With its variables, scopes and loops written out, the plan is larger than %1 MB. "
                          "Disable a part of it, and import again.")
                          .arg(import_limits::expanded_chars >> 20))
                .value();
    }
    return !fault_;
}

} // namespace kneepoint::jmx
