#include "core/import/jmx/jmx_data.h"

#include "core/import/jmx/jmx_checks.h"
#include "core/plan/data_table.h"

#include <QObject>

namespace kneepoint::jmx {
namespace {

void visit(const Element& element, const std::function<void(const Element&)>& take) {
    take(element);
    for (const Element& child : element.children) {
        visit(child, take);
    }
}

DataSource source_of(const Element& set, const QDir& folder, Values& values) {
    const QString name = values.plain(set, set["filename"].text).value_or("").trimmed();
    DataSource source{
        name.isEmpty() ? name : QDir::cleanPath(folder.absoluteFilePath(QString(name).replace('\\', '/')))};
    for (const QString& column : values.plain(set, set["variableNames"].text).value_or("").split(',')) {
        source.columns << (column.trimmed().isEmpty() ? QString("column_%1").arg(source.columns.size() + 1)
                                                      : variable_name(column));
    }
    if (set["variableNames"].text.trimmed().isEmpty()) {
        source.columns.clear();
    }
    return source;
}

void read_columns(const Element& set, const DataSource& source, Values& values) {
    Report& report = values.report();
    const bool skips_line = !source.columns.isEmpty() && values.flag(set, set["ignoreFirstLine"]);
    QStringList columns = source.columns;
    // Read only a regular file: a pipe or a device could block the import.
    if (!QFileInfo(source.file).isFile()) {
        report.note(set, QObject::tr("There is no file %1. Put it there, or choose another, before a run.")
                             .arg(source.file.left(300)));
    } else if (columns.isEmpty() || skips_line) {
        const QStringList header = read_data_table({source.file}).value_or(DataTable()).columns;
        if (skips_line && header != columns) {
            report.unsupported(
                set, QObject::tr(
                         "The file's first line would be read as data. Remove it, or make it the names %1.")
                         .arg(columns.join(',').left(200)));
        }
        columns = columns.isEmpty() ? header : columns;
    }
    values.has_unknown_columns = columns.isEmpty();
    for (const QString& column : columns) {
        values.may_vary(column);
        values.known.insert(variable_name(column));
    }
}

void list_differences(const Element& set, Values& values) {
    Report& report = values.report();
    if (set.properties.has("recycle") && !values.flag(set, set["recycle"])) {
        report.unsupported(set,
                           QObject::tr("The end of its file stops nothing: the rows are used round again."));
    }
    if (const QString& mode = set["shareMode"].text;
        !QStringList{"", "shareMode.all", "All threads"}.contains(mode)) {
        report.note(set, QObject::tr("All VUs take their rows from one sequence."));
    }
    if (!QStringList{"", ",", ";", "|", "\t", "\\t"}.contains(
            values.plain(set, set["delimiter"].text).value_or("?"))) {
        report.unsupported(
            set,
            QObject::tr(
                "Its delimiter is not carried over. Save the file with commas, semicolons, tabs or bars."));
    }
}

} // namespace

void read_variables(const Element& plan, Values& values) {
    visit(plan, [&](const Element& element) {
        for (const QString& name : names_set_by(element)) {
            if (values.report().spend(64)) {
                values.may_vary(name);
            }
        }
    });
    visit(plan, [&](const Element& element) {
        const Property& list =
            element.role == Role::Variables ? element.properties : element["TestPlan.user_defined_variables"];
        for (const Property& variable : list["Arguments.arguments"].items) {
            if (const QString& name = variable["Argument.name"].text; !name.trimmed().isEmpty()) {
                values.define(element, name, variable["Argument.value"].text);
            }
        }
    });
}

DataSource read_data(const Element& plan, const QDir& folder, Values& values) {
    DataSource data;
    visit(plan, [&](const Element& set) {
        if (set.role != Role::Data || !values.report().spend(64 * set["variableNames"].text.size())) {
            return;
        }
        const DataSource source = source_of(set, folder, values);
        if (source.file.isEmpty()) {
            values.report().unsupported(
                set, QObject::tr("Its file is not known before the run, so it is left out."));
        } else if (data.file.isEmpty()) {
            data = source;
            read_columns(set, source, values);
            list_differences(set, values);
        } else if (source != data) {
            values.report().unsupported(
                set,
                QObject::tr("A plan has one data file, so it is left out. Add its columns to the first."));
        }
    });
    return data;
}

} // namespace kneepoint::jmx
