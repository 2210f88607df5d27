#include "ui/journey/check_table.h"

#include "ui/journey/tables.h"
#include "ui/kit/typed_numbers.h"

#include <QRegularExpression>

namespace kneepoint {
namespace {

enum CheckCell { CheckKindCell, Where, Wanted };

/// A row's kind of check. It fills one of the two lists, or else is about the status or the time.
struct CheckKind {
    QString title;
    std::optional<QString> where_hint;
    std::optional<QString> value_hint;
    QStringList Expect::*texts = nullptr;
    NamedTexts Expect::*pairs = nullptr;
};

constexpr std::size_t status_check = 0;

std::vector<CheckKind> check_kinds() {
    return {{QObject::tr("Status is"), {}, QObject::tr("200, or 200-204, 303")},
            {QObject::tr("Body contains"), {}, QObject::tr("text"), &Expect::contains},
            {QObject::tr("Body lacks"), {}, QObject::tr("text"), &Expect::lacks},
            {QObject::tr("Body matches"), {}, QObject::tr("a regular expression"), &Expect::matches},
            {QObject::tr("JSON value is"), "$.state", QObject::tr("value"), nullptr, &Expect::json},
            {QObject::tr("JSON path exists"), "$.id", {}, &Expect::has},
            {QObject::tr("CSS text is"), "h1", QObject::tr("text"), nullptr, &Expect::css},
            {QObject::tr("XPath value is"), "//order/@state", QObject::tr("value"), nullptr, &Expect::xpath},
            {QObject::tr("Header contains"), "Content-Type", QObject::tr("text"), nullptr, &Expect::headers},
            {QObject::tr("Takes at most"), {}, QObject::tr("milliseconds")}};
}

QString text_of_statuses(const std::vector<int>& statuses) {
    QStringList ranges;
    for (std::size_t first = 0, last = 0; first < statuses.size(); first = ++last) {
        while (last + 1 < statuses.size() && statuses[last + 1] == statuses[last] + 1) {
            ++last;
        }
        ranges << QString::number(statuses[first]) +
                      (last > first ? '-' + QString::number(statuses[last]) : QString());
    }
    return ranges.join(", ");
}

Result<> add_statuses(std::vector<int>& statuses, const QString& text) {
    static const QRegularExpression separator(R"([,;\s]+)");
    static const QRegularExpression range(R"(^(\d{1,3})(?:[-–](\d{1,3}))?$)");
    const QStringList parts = text.split(separator, Qt::SkipEmptyParts);
    for (const QString& part : parts.isEmpty() ? QStringList(text) : parts) {
        const auto ends = range.match(part);
        const int first = ends.captured(1).toInt();
        const int last = ends.captured(ends.lastCapturedIndex()).toInt();
        if (!ends.hasMatch() || last < first) {
            return bad_input(QObject::tr("Give statuses as numbers, as in 200, or 200-204, 303."));
        }
        for (int status = first; status <= last; ++status) {
            statuses.push_back(status);
        }
    }
    return {};
}

/// It offers the kinds from `first_kind` on, so its own rows count their kinds from there.
RowTable* add_table_of_checks(PlanForm& form, const PlanForm::Field& field, const Binding<Expect>& expect,
                              int first_kind, const QString& remark_title) {
    QStringList titles;
    std::ranges::transform(check_kinds(), std::back_inserter(titles), &CheckKind::title);
    const auto shifted = [](TableRow row, int by) {
        row[CheckKindCell] = QString::number(std::max(0, row[CheckKindCell].toInt() + by));
        return row;
    };
    const auto hint = [=](std::optional<QString> CheckKind::*member) {
        return [=](const TableRow& row) {
            return check_kinds().at(row[CheckKindCell].toUInt() + first_kind).*member;
        };
    };
    return form.add_table(
        field,
        {{QObject::tr("Check"), TableColumn::Kind::Choice, 3, fixed_choices(titles.mid(first_kind))},
         {.title = QObject::tr("Where"), .stretch = 3, .hint = hint(&CheckKind::where_hint)},
         {QObject::tr("Expected"), TableColumn::Kind::Template, 3, {}, hint(&CheckKind::value_hint)}},
        [=](const Plan& plan) {
            TableRows rows;
            for (const TableRow& row : rows_of(expect.get(plan))) {
                rows << shifted(row, -first_kind);
            }
            return rows;
        },
        [=, &form](Plan& plan, const TableRows& rows) {
            Expect all;
            const Protocol protocol = form.node(plan).request().protocol;
            return each_row(rows,
                            [&](const TableRow& row) {
                                return add_check(all, shifted(row, first_kind), protocol);
                            })
                .map([&] { expect.set(plan, all); });
        },
        remark_title);
}

} // namespace

TableRows rows_of(const Expect& expect) {
    TableRows rows;
    const std::vector<CheckKind> kinds = check_kinds();
    if (!expect.status.empty()) {
        rows << TableRow{QString::number(status_check), {}, text_of_statuses(expect.status)};
    }
    for (int index = 0; const CheckKind& kind : kinds) {
        const QString cell = QString::number(index++);
        for (const QString& text : kind.texts != nullptr ? expect.*kind.texts : QStringList()) {
            rows << (kind.where_hint ? TableRow{cell, text, {}} : TableRow{cell, {}, text});
        }
        for (const auto& [where, value] : kind.pairs != nullptr ? expect.*kind.pairs : NamedTexts()) {
            rows << TableRow{cell, where, value};
        }
    }
    if (expect.max_ms) {
        rows << TableRow{QString::number(kinds.size() - 1), {}, typed_number(*expect.max_ms)};
    }
    return rows;
}

Result<> add_check(Expect& expect, const TableRow& row, Protocol protocol) {
    const std::size_t index = row[CheckKindCell].toUInt();
    const CheckKind kind = check_kinds().at(index);
    const QString where = row[Where].trimmed();
    if (kind.where_hint && where.isEmpty()) {
        return bad_input(QObject::tr("Say where to look, as in %1.").arg(*kind.where_hint));
    }
    Result<> added;
    if (kind.texts != nullptr) {
        expect.*kind.texts << (kind.where_hint ? where : row[Wanted]);
    } else if (kind.pairs != nullptr) {
        (expect.*kind.pairs).emplace_back(where, row[Wanted]);
    } else if (index == status_check) {
        added = add_statuses(expect.status, row[Wanted]);
    } else {
        added = read_number(row[Wanted], QObject::tr("ms")).map([&](double ms) {
            expect.max_ms = std::min(ms, expect.max_ms.value_or(ms));
        });
    }
    return added.and_then([&] { return check_expect(expect, protocol); });
}

RowTable* add_check_table(PlanForm& form) {
    return add_table_of_checks(form, {"expect", QObject::tr("Checks")}, form.at(&Request::expect), 0,
                               QObject::tr("On the last response"));
}

void add_await_table(PlanForm& form, const Binding<Expect>& await) {
    add_table_of_checks(form, {"await", QObject::tr("Awaited message")}, await, status_check + 1, {});
}

} // namespace kneepoint
