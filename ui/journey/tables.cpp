#include "ui/journey/tables.h"

#include "core/base/json_parser.h"

namespace kneepoint {

Result<> each_row(const TableRows& rows, const std::function<Result<>(const TableRow&)>& take) {
    for (int number = 1; const TableRow& row : rows) {
        if (const Result<> taken = take(row); !taken) {
            return bad_input(QObject::tr("Row %1: %2").arg(QString::number(number), taken.error().message));
        }
        ++number;
    }
    return {};
}

QString kept_value(const Value& value) {
    return to_json(value);
}

Value typed_value(const QString& text, const QString& kept) {
    for (const QString& json : {kept, text}) {
        if (const std::optional<Value> parsed = parse_json_value(json.toUtf8());
            parsed && parsed->text() == text) {
            return *parsed;
        }
    }
    return text;
}

void add_header_table(PlanForm& form, const Binding<std::vector<Header>>& headers) {
    form.add_table(
        {"headers", QObject::tr("Headers")},
        {{.title = QObject::tr("Header"), .hint = fixed_hint(QObject::tr("such as Content-Type"))},
         {QObject::tr("Value"), TableColumn::Kind::Template, 4}},
        [get = headers.get](const Plan& plan) {
            TableRows rows;
            for (const Header& header : get(plan)) {
                rows << TableRow{header.name, header.value};
            }
            return rows;
        },
        [set = headers.set](Plan& plan, const TableRows& rows) {
            std::vector<Header> all;
            return each_row(rows,
                            [&](const TableRow& row) {
                                all.push_back({row[0].trimmed(), row[1].trimmed()});
                                return all.back().name.isEmpty()
                                           ? bad_input(QObject::tr("The header needs a name."))
                                           : check_headers(all);
                            })
                .map([&] { set(plan, all); });
        });
}

void add_name_table(PlanForm& form, const PlanForm::Field& field, std::vector<TableColumn> columns,
                    const Binding<NamedTexts>& texts, Result<> (*check)(const QString&)) {
    form.add_table(
        field, std::move(columns),
        [get = texts.get](const Plan& plan) {
            TableRows rows;
            for (const auto& [name, text] : get(plan)) {
                rows << TableRow{name, text};
            }
            return rows;
        },
        [set = texts.set, check](Plan& plan, const TableRows& rows) {
            NamedTexts all;
            return each_row(rows,
                            [&](const TableRow& row) {
                                all.emplace_back(check != nullptr ? row[0].trimmed() : row[0], row[1]);
                                return check != nullptr ? check(all.back().first) : Result<>();
                            })
                .map([&] { set(plan, all); });
        });
}

} // namespace kneepoint
