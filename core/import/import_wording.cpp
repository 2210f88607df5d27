#include "core/import/import_wording.h"

#include <QObject>

namespace kneepoint {

QString sentence_for(const Correlation& correlation) {
    const Extractor& extractor = correlation.extractor;
    using Kind = Extractor::Kind;
    const QString way =
        extractor.kind == Kind::Cookie   ? QObject::tr("the cookie %1").arg(extractor.expression)
        : extractor.kind == Kind::Header ? QObject::tr("the header %1").arg(extractor.expression)
        : !extractor.header.isEmpty()    ? QObject::tr("the header %1").arg(extractor.header)
        : extractor.kind == Kind::Regex  ? QObject::tr("a pattern")
                                         : extractor.expression;
    const QStringList& users = correlation.used_in;
    return QObject::tr("%1 comes from %2 (%3), and goes to %4.")
        .arg(reference_to(correlation.name), correlation.from, way,
             users.size() > 2
                 ? QObject::tr("%1 and %2 more steps").arg(users.first(), QString::number(users.size() - 1))
                 : users.join(QObject::tr(" and ")));
}

} // namespace kneepoint
