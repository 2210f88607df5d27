#include "core/plan/data_json.h"

#include "core/plan/json_writer.h"

#include <QObject>

namespace kneepoint {
namespace {

const QStringList order_keys{"sequential", "random", "unique"};
const QStringList per_keys{"vu", "user", "use"};
const QStringList cursor_keys{"plan", "scenario", "user"};

std::optional<char> read_separator(JsonReader& reader) {
    const auto given = reader.text("separator");
    if (!given) {
        return std::nullopt;
    }
    if (given == "\\t" || given->compare("tab", Qt::CaseInsensitive) == 0) {
        return '\t';
    }
    if (given->size() != 1 || given->front().unicode() > 0x7f || QString("\"\r\n").contains(*given)) {
        reader.refuse("separator", QObject::tr(R"(This must be one ASCII character, such as ";" or "\t".)"));
        return std::nullopt;
    }
    return given->front().toLatin1();
}

DataSource read_source(JsonReader reader, const QDir& folder) {
    const auto per = reader.choice("per", per_keys);
    DataSource data{.file = reader.path("file", folder),
                    .name = reader.text("name").value_or(""),
                    .order = static_cast<DataSource::Order>(reader.choice("order", order_keys).value_or(0)),
                    .per = per ? std::optional(static_cast<DataSource::Per>(*per)) : std::nullopt,
                    .cursor =
                        static_cast<DataSource::Cursor>(reader.choice("cursor", cursor_keys).value_or(0)),
                    .user_leaves = reader.choice("at_end", {"end_run", "leave"}) == 1,
                    .end_value = reader.text("end_value"),
                    .separator = read_separator(reader),
                    .encoding = reader.text("encoding").value_or(""),
                    .is_exact = reader.flag("exact").value_or(false),
                    .keeps_quotes = reader.flag("keep_quotes").value_or(false),
                    .skips_first_line = reader.flag("skip_first_line").value_or(false)};
    std::ranges::transform(reader.list("columns"), std::back_inserter(data.columns), &Value::text);
    reader.refuse_unknown_keys();
    return data;
}

Value write_source(const DataSource& data, const QDir& folder) {
    const auto word = [](const QStringList& keys, auto choice) {
        return static_cast<int>(choice) == 0 ? QString() : keys[static_cast<int>(choice)];
    };
    Value::Object object =
        without_empty({{"file", relative_path(data.file, folder)},
                       {"name", data.name},
                       {"columns", list_of(data.columns)},
                       {"order", word(order_keys, data.order)},
                       {"per", data.per ? per_keys[static_cast<int>(*data.per)] : QString()},
                       {"cursor", word(cursor_keys, data.cursor)},
                       {"at_end", data.user_leaves ? "leave" : ""},
                       {"separator", data.separator ? QString(*data.separator) : QString()},
                       {"encoding", data.encoding},
                       {"exact", unless_default(data.is_exact, false)},
                       {"keep_quotes", unless_default(data.keeps_quotes, false)},
                       {"skip_first_line", unless_default(data.skips_first_line, false)}});
    if (data.end_value) {
        object.push_back({"end_value", *data.end_value});
    }
    return object;
}

} // namespace

std::vector<DataSource> read_data(JsonReader& plan, const QDir& folder) {
    const Value& given = plan.value("data");
    std::vector<DataSource> all;
    for (int index = 0; const Value& each : as_list(given)) {
        const QString key = given.is_list() ? QString("data[%1]").arg(index++) : "data";
        const DataSource data = read_source(plan.child(each, key), folder);
        if (!data.file.isEmpty()) {
            all.push_back(data);
        } else if (data != DataSource()) {
            plan.warn_unused(data.columns.isEmpty() ? key : key + ".columns",
                             QObject::tr("no data file is named"));
        }
    }
    return all;
}

Value write_data(const std::vector<DataSource>& data, const QDir& folder) {
    const Value::List all = list_of(data, [&](const DataSource& each) { return write_source(each, folder); });
    return all.size() == 1 ? all.front() : all;
}

QString data_key(const std::vector<DataSource>& data, std::size_t index) {
    return data.size() > 1 ? QString("data[%1]").arg(index) : "data";
}

} // namespace kneepoint
