#include "ui/journey/extractor_table.h"

#include "ui/journey/tables.h"

namespace kneepoint {
namespace {

/// The last is not shown.
enum ExtractorCell {
    Variable,
    From,
    Expression,
    Which,
    Attribute,
    InHeader,
    InValue,
    IfMissing,
    Fallback,
    KeptFallback
};
enum Missing { Fails, TakesDefault, KeepsOld };

/// In the order of `Extractor::Match`.
QStringList match_words() {
    return {QObject::tr("First"), QObject::tr("Last"), QObject::tr("Random"), QObject::tr("All")};
}

Extractor::Kind kind_in(const TableRow& row) {
    return static_cast<Extractor::Kind>(row[From].toInt());
}

std::vector<TableColumn> extractor_columns() {
    using Kind = Extractor::Kind;
    using Cell = TableColumn::Kind;
    using Hint = std::optional<QString>;
    return {{.title = QObject::tr("Variable"), .hint = fixed_hint(QObject::tr("such as token"))},
            {QObject::tr("From"), Cell::Choice, 2,
             fixed_choices({"JSON", QObject::tr("Pattern"), QObject::tr("Header"), "CSS", "XPath",
                            QObject::tr("Cookie")})},
            {.title = QObject::tr("Path or pattern"),
             .stretch = 4,
             .hint =
                 [](const TableRow& row) {
                     return QStringList{"$.items[*].id",    R"(id=(\d+))", "Location",
                                        "input[name=csrf]", "//order/@id", "session"}
                         .at(row[From].toInt());
                 }},
            {QObject::tr("Match"), Cell::OpenChoice, 2,
             fixed_choices(match_words() << "2"
                                         << "3")},
            {.title = QObject::tr("Attribute or format"),
             .hint =
                 [](const TableRow& row) {
                     return kind_in(row) == Kind::Css     ? QObject::tr("its text")
                            : kind_in(row) == Kind::Regex ? Hint("$1")
                                                          : Hint();
                 },
             .is_extra = true},
            {.title = QObject::tr("Search a header"),
             .hint =
                 [](const TableRow& row) {
                     return kind_in(row) == Kind::Regex ? QObject::tr("* for all") : Hint();
                 },
             .is_extra = true},
            {.title = QObject::tr("Search a value"),
             .hint =
                 [](const TableRow& row) {
                     return kind_in(row) == Kind::Header || kind_in(row) == Kind::Cookie
                                ? Hint()
                                : QObject::tr("such as request.url");
                 },
             .is_extra = true},
            {.title = QObject::tr("If it finds nothing"),
             .kind = Cell::Choice,
             .choices = fixed_choices({QObject::tr("Fail the step"), QObject::tr("Use the default"),
                                       QObject::tr("Keep the old value")}),
             .is_extra = true},
            {.title = QObject::tr("Default"),
             .hint = [](const TableRow& row) { return row[IfMissing].toInt() == Fails ? Hint() : Hint(""); },
             .is_extra = true}};
}

} // namespace

TableRow row_of(const Extractor& extractor) {
    return {extractor.name,
            QString::number(static_cast<int>(extractor.kind)),
            extractor.expression,
            match_words().value(static_cast<int>(extractor.match), QString::number(extractor.number)),
            extractor.attribute + extractor.format,
            extractor.header,
            extractor.source,
            QString::number(extractor.keeps_old  ? KeepsOld
                            : extractor.fallback ? TakesDefault
                                                 : Fails),
            extractor.fallback.value_or("").text(),
            extractor.fallback ? kept_value(*extractor.fallback) : QString()};
}

Result<Extractor> extractor_in(const TableRow& row) {
    using Kind = Extractor::Kind;
    const Kind kind = kind_in(row);
    const QString which = row[Which].trimmed();
    const QStringList words = match_words();
    const auto word = std::ranges::find_if(
        words, [&](const QString& each) { return each.compare(which, Qt::CaseInsensitive) == 0; });
    const int missing = row[IfMissing].toInt();
    const bool has_fallback = missing == TakesDefault ||
                              (missing == KeepsOld && !(row[Fallback] + row.value(KeptFallback)).isEmpty());
    const Extractor extractor{
        .name = row[Variable].trimmed(),
        .kind = kind,
        .expression = kind == Kind::Regex ? row[Expression] : row[Expression].trimmed(),
        .fallback =
            has_fallback ? std::optional(typed_value(row[Fallback], row.value(KeptFallback))) : std::nullopt,
        .match = static_cast<Extractor::Match>(word - words.begin()),
        .number = which.toInt(),
        .keeps_old = missing == KeepsOld,
        .attribute = kind == Kind::Css ? row[Attribute].trimmed() : QString(),
        .format = kind == Kind::Regex ? row[Attribute] : QString(),
        .header = kind == Kind::Regex ? row[InHeader].trimmed() : QString(),
        .source = kind == Kind::Header || kind == Kind::Cookie ? QString() : row[InValue].trimmed()};
    if (extractor.name.isEmpty() || extractor.expression.isEmpty()) {
        return bad_input(extractor.name.isEmpty()
                             ? QObject::tr("The variable needs a name.")
                             : QObject::tr("Give the path or the pattern that finds it."));
    }
    if (word == words.end() && extractor.number < 1) {
        return bad_input(QObject::tr("Choose a match, or type its number, from 1."));
    }
    if (!extractor.header.isEmpty() && !extractor.source.isEmpty()) {
        return bad_input(QObject::tr("Search either a header or a value."));
    }
    return check_extractor(extractor).map([&] { return extractor; });
}

RowTable* add_extractor_table(PlanForm& form) {
    const auto extractors = form.at(&Request::extract);
    return form.add_table(
        {"extract", QObject::tr("Extractors")}, extractor_columns(),
        [extractors](const Plan& plan) {
            TableRows rows;
            for (const Extractor& each : extractors.get(plan)) {
                rows << row_of(each);
            }
            return rows;
        },
        [extractors](Plan& plan, const TableRows& rows) {
            std::vector<Extractor> all;
            return each_row(rows,
                            [&](const TableRow& row) {
                                return extractor_in(row).map(
                                    [&](const Extractor& each) { all.push_back(each); });
                            })
                .map([&] { extractors.set(plan, all); });
        },
        QObject::tr("In the last response"));
}

} // namespace kneepoint
