#include "core/import/imported_plan.h"

#include "core/base/format.h"
#include "core/plan/generated_values.h"
#include "core/plan/given_names.h"
#include "core/plan/limits.h"
#include "core/plan/plan_texts.h"
#include "core/plan/tree.h"

#include <QDir>
#include <QObject>
#include <QRegularExpression>

namespace kneepoint {

bool offer(ImportItem item, const ImportOptions& options, ImportedPlan& imported) {
    const auto matches = [&](const QStringList& patterns) {
        return std::ranges::any_of(patterns, [&](const QString& pattern) {
            return item.label.contains(
                QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
        });
    };
    const bool is_wanted =
        (item.chosen && (options.only.isEmpty() || matches(options.only))) || matches(options.also);
    item.chosen = options.choices.value(item.key, is_wanted && !matches(options.except));
    return imported.items.emplace_back(std::move(item)).chosen;
}

bool has_usable_choice(ImportedPlan& imported) {
    const auto count = std::ranges::count(imported.items, true, &ImportItem::chosen);
    if (count > limits::requests) {
        imported.refusal = QObject::tr("That gives %1 requests, and a plan holds at most %2. Choose fewer.")
                               .arg(format_count(count), format_count(limits::requests));
    } else if (count == 0 && imported.refusal.isEmpty()) {
        imported.refusal = QObject::tr("No request is chosen.");
    }
    return imported.refusal.isEmpty();
}

QString variable_name_for(const QString& text) {
    static const QRegularExpression other(R"([^\w.-]+)", QRegularExpression::UseUnicodePropertiesOption);
    const QString name = text.trimmed().left(80).replace(other, "_");
    return name.isEmpty()                                         ? "value"
           : Generator::parse(name) || !check_variable_name(name) ? name + "_value"
                                                                  : name;
}

QString reference_to(const QString& name) {
    return "${" + name + '}';
}

void set_variable(Value::Object& variables, const QString& name, const Value& value) {
    const auto old = std::ranges::find(variables, name, &Value::Member::name);
    if (old != variables.end()) {
        old->value = value;
    } else {
        variables.push_back({name, value});
    }
}

QStringList missing_values(const Plan& plan) {
    const Value variables(variables_of(plan));
    QSet<QString> settled;
    QStringList missing;
    visit_enabled(plan, [&](const Node& node) {
        for (auto open = node.is_request() ? placeholders_in(node.request()) : std::vector<Placeholder>();
             !open.empty();) {
            const Placeholder used = open.front();
            open.erase(open.begin());
            if (used.kind != Placeholder::Kind::Named || Generator::parse(used.name) ||
                settled.contains(used.name)) {
                continue;
            }
            settled << used.name;
            if (const Value& value = variables[used.name]; value.is_null()) {
                missing << used.name;
            } else {
                std::ranges::copy(placeholders_in(value.text()), std::back_inserter(open));
            }
        }
        for (const QString& name : names_given_by(node)) {
            settled << name;
        }
    });
    return missing;
}

QByteArray csv_line(const QByteArrayList& cells) {
    QByteArray line;
    for (QByteArray cell : cells) {
        const bool is_plain = !cell.isEmpty() && std::ranges::none_of(cell, [](char each) {
            return std::string_view("\",;#\r\n\t ").find(each) != std::string_view::npos;
        });
        line += (line.isEmpty() ? "" : ",") + (is_plain ? cell : '"' + cell.replace('"', "\"\"") + '"');
    }
    return line + '\n';
}

void add_data_file(MadeFile file, DataSource::Order order, ImportedPlan& imported) {
    imported.plan.data.push_back(
        {.file = QDir::current().absoluteFilePath("plan" + file.ending), .order = order});
    imported.files.push_back(std::move(file));
}

} // namespace kneepoint
