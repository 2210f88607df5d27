#include "core/import/jmx/jmx_data.h"

#include "core/plan/data_table.h"
#include "core/plan/limits.h"

#include <QObject>

namespace kneepoint::jmx {

std::optional<DataSource> DataSets::source_of(const Element& set) {
    Report& report = values_.report();
    const auto setting = [&](const char* key) { return values_.at_start(set, set[key].text); };
    const auto is_set = [&](const char* key) { return values_.flag(set, set[key]); };
    const QString file = setting("filename").value_or("").trimmed().replace('\\', '/');
    const QString delimiter = setting("delimiter").value_or("??").replace("\\t", "\t");
    if (file.isEmpty() || delimiter.toUtf8().size() > 1) {
        report.leave_out(
            set, QObject::tr("It is left out. Its file must be known before the run, and its delimiter "
                             "must be one ASCII character."));
        return std::nullopt;
    }
    DataSource source{QDir::cleanPath(values_.folder().absoluteFilePath(file))};
    if (const QString names = setting("variableNames").value_or(""); !names.trimmed().isEmpty()) {
        for (const QString& column : names.split(',')) {
            source.columns << (column.trimmed().isEmpty()
                                   ? QString("column_%1").arg(source.columns.size() + 1)
                                   : variable_name(column));
        }
        source.skips_first_line = is_set("ignoreFirstLine");
    }
    source.separator = delimiter.isEmpty() ? ',' : delimiter[0].toLatin1();
    source.encoding = setting("fileEncoding").value_or("").trimmed();
    source.encoding = source.encoding.toLower().remove('-') == "utf8" ? QString() : source.encoding;
    source.is_exact = true;
    const bool is_plugin = set.type != "CSVDataSet";
    source.keeps_quotes = !is_plugin && !is_set("quotedData");

    const QString sharing = setting("shareMode").value_or("").trimmed();
    if (sharing == "shareMode.thread" || sharing == "Current thread" || is_set("independentListPerThread")) {
        source.cursor = DataSource::Cursor::User;
    } else if (sharing == "shareMode.group" || sharing == "Current thread group") {
        source.cursor = DataSource::Cursor::Scenario;
    } else if (!QStringList{"", "shareMode.all", "All threads"}.contains(sharing)) {
        // Sets with one identifier share their place in the file.
        source.name = sharing;
    }
    if (const char* key = is_plugin ? "rewindOnTheEndOfList" : "recycle";
        set.properties.has(key) && !is_set(key)) {
        source.order = DataSource::Order::Unique;
        source.user_leaves = is_plugin || is_set("stopThread");
        source.end_value = source.user_leaves ? std::nullopt : std::optional<QString>("<EOF>");
    }
    if (is_set("randomOrder")) {
        report.note(
            set,
            source.user_leaves
                ? QObject::tr("Its rows are used once each, in the file's order.")
                : QObject::tr("Each row is drawn at random, so one may come again before all have come."));
        source.order = source.user_leaves ? source.order : DataSource::Order::Random;
    }
    return source;
}

QStringList DataSets::read_columns(const Element& set, DataSource& source) {
    constexpr qint64 small_bytes = 1 << 20;
    Survey& survey = values_.survey();
    QFileInfo file(source.file);
    if (const QFileInfo beside(values_.folder(), file.fileName()); !file.exists() && beside.isFile()) {
        values_.report().note(
            set, QObject::tr("Its file is not where it says, so the one beside the plan is used."));
        file = beside;
        source.file = file.absoluteFilePath();
    }
    DataTable table;
    // Read only a regular file: a pipe or a device could block the import.
    if (!file.isFile()) {
        values_.report().note(
            set, QObject::tr("There is no such file. Put it there, or choose another, before a run."),
            file.fileName());
    } else if (source.columns.isEmpty() || file.size() < small_bytes) {
        table = read_data_table(source).value_or(DataTable());
    }
    QStringList columns = source.columns;
    if (columns.isEmpty()) {
        std::ranges::transform(table.columns, std::back_inserter(columns), variable_name);
        source.skips_first_line = columns != table.columns;
        source.columns = source.skips_first_line ? columns : QStringList();
    }
    survey.has_unknown_columns = survey.has_unknown_columns || columns.isEmpty();
    for (qsizetype i = 0; i < columns.size(); ++i) {
        const bool has_cell = table.rows() > 0 && i < table.columns.size();
        survey.columns[values_.give(columns[i])] = has_cell ? std::optional(table.cell(0, i)) : std::nullopt;
        survey.fixed_values[columns[i]]
            << (has_cell && table.rows() == 1 ? table.cell(0, i) : QString(unknown_mark));
    }
    return columns;
}

std::optional<Node> DataSets::step_for(const Element& set) {
    const auto described =
        values_.report().spend(64 * set["variableNames"].text.size()) ? source_of(set) : std::nullopt;
    if (!described) {
        return std::nullopt;
    }
    values_.ends_with_rows = values_.ends_with_rows || described->user_leaves;
    const std::size_t place = std::ranges::find(described_, *described) - described_.begin();
    if (place < sources_.size()) {
        return Node{NextRow{name_of(sources_[place])}};
    }
    if (place == limits::data_files) {
        values_.report().refuse(
            set, QObject::tr("A plan may have %1 data files. Disable some.").arg(limits::data_files));
        return std::nullopt;
    }
    if (std::ranges::any_of(described_, [&](const DataSource& each) {
            return each.file == described->file && each.name == described->name &&
                   each.cursor == described->cursor;
        })) {
        values_.report().unsupported(
            set, QObject::tr("It reads its file from the top. In JMeter it shares its place there "
                             "with another set, which has other settings."));
    }
    DataSource source = *described;
    source.name.clear();
    const QStringList columns = read_columns(set, source);
    if (std::ranges::count(sources_, name_of(source), name_of) > 0) {
        source.name = QString("%1 (%2)").arg(name_of(source), QString::number(place + 1));
    }
    columns_[name_of(source)] = columns;
    described_.push_back(*described);
    sources_.push_back(source);
    return Node{NextRow{name_of(source)}};
}

} // namespace kneepoint::jmx
