#include "core/report/text_table.h"

#include "core/base/printable.h"

#include <QRegularExpression>

namespace kneepoint {

QString aligned(const TextTable& table) {
    const QList<QStringList> lines = QList<QStringList>{table.header} + table.rows;
    QList<qsizetype> widths(table.header.size());
    for (const QStringList& line : lines) {
        for (qsizetype i = 0; i < line.size(); ++i) {
            widths[i] = std::max(widths[i], line[i].size());
        }
    }
    static const QRegularExpression last_spaces(" +$");
    QString text;
    for (const QStringList& line : lines) {
        QStringList cells;
        for (qsizetype i = 0; i < line.size(); ++i) {
            cells << (i < table.text_columns ? line[i].leftJustified(widths[i])
                                             : line[i].rightJustified(widths[i]));
        }
        text += printable(cells.join("  ")).remove(last_spaces) + '\n';
    }
    return text;
}

} // namespace kneepoint
