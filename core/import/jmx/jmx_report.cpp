#include "core/import/jmx/jmx_report.h"

#include "core/import/import_limits.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

QString name_and_line(const Element& element) {
    return QObject::tr("\"%1\" (line %2)")
        .arg(element.name.simplified().left(80), QString::number(element.line));
}

} // namespace

void Remarks::add(const Element& element, const QString& remark, const QString& subject) {
    constexpr qsizetype most_names = 3;
    constexpr qsizetype most_subjects = 12;
    const QString type = subject.isEmpty() ? element.type : QString();
    const QString key = type + '\n' + remark;
    if (!places_.contains(key)) {
        places_[key] = kinds_.size();
        kinds_.push_back({type, remark});
    }
    Kind& kind = kinds_[places_[key]];
    const QString name = subject.isEmpty() ? name_and_line(element) : subject.simplified().left(80);
    if (!kind.names.contains(name) &&
        kind.first_names.size() < (subject.isEmpty() ? most_names : most_subjects)) {
        kind.first_names << name;
    }
    kind.names << name;
}

QStringList Remarks::sentences() const {
    QStringList all;
    for (const Kind& kind : kinds_) {
        const qsizetype more = kind.names.size() - kind.first_names.size();
        const QString names =
            kind.first_names.join(", ") + (more > 0 ? QObject::tr(" and %1 more").arg(more) : QString());
        const QString count = kind.names.size() > 1 && !kind.type.isEmpty()
                                  ? QString("%1 × ").arg(kind.names.size())
                                  : QString();
        all << (count + kind.type + ' ' + names + ": " + kind.remark).trimmed();
    }
    return all;
}

void Report::unsupported(const Element& element, const QString& remark, const QString& subject) {
    if (spend(100 + remark.size())) {
        unsupported_.add(element, remark, subject);
    }
}

void Report::leave_out(const Element& element, const QString& remark) {
    lacks_elements_ = true;
    unsupported(element,
                remark.isEmpty() ? QObject::tr("Kneepoint has no such element, so it is left out.") : remark);
    for (const Element& child : element.children) {
        if (child.is_step()) {
            leave_out(child, QObject::tr("It is left out with the element that holds it."));
        }
    }
}

void Report::note(const Element& element, const QString& remark, const QString& subject) {
    if (spend(100 + remark.size())) {
        notes_.add(element, remark, subject);
    }
}

void Report::refuse(const Element& element, const QString& remark) {
    if (!fault_) {
        fault_ = bad_input(element.type + ' ' + name_and_line(element) + ": " + remark).value();
    }
}

bool Report::is_over_budget() const {
    return spent_ > import_limits::expanded_chars;
}

bool Report::spend(qint64 chars) {
    spent_ += chars;
    if (is_over_budget() && !fault_) {
        fault_ = bad_input(
                     QObject::tr(
                         "With its variables, scopes and modules written out, the plan is larger than %1 MB. "
                         "Disable a part of it, and import again.")
                         .arg(import_limits::expanded_chars >> 20))
                     .value();
    }
    return !fault_;
}

} // namespace kneepoint::jmx
