#include "core/engine/value_layout.h"

#include "core/plan/data_json.h"
#include "core/plan/given_names.h"
#include "core/plan/plan_texts.h"
#include "core/plan/tree.h"

namespace kneepoint {

ValueLayout::ValueLayout(const Plan& plan, CompiledPlan& compiled) : plan_(plan), compiled_(compiled) {
    std::ranges::transform(plan.data, std::back_inserter(is_stepped_),
                           [&](const DataSource& each) { return is_stepped(plan, each); });
    visit_enabled(plan, [&](const Node& node) {
        for (const QString& name : names_given_by(node)) {
            given_anywhere_ << name;
        }
    });
}

std::size_t ValueLayout::place_for(const QString& name, const Scope& scope) {
    const auto [place, is_new] = places_.emplace(name, compiled_.initial_values.size());
    if (is_new) {
        compiled_.initial_values.push_back(scope.fixed.contains(name) ? std::optional(scope.fixed.at(name))
                                                                      : std::nullopt);
    }
    return place->second;
}

Result<> ValueLayout::add_columns(Scope& scope) {
    QSet<QString> used;
    for (const Placeholder& placeholder : placeholders_in(plan_)) {
        used << placeholder.name.toLower();
    }
    QSet<QString> dealt;
    for (std::size_t i = 0; i < compiled_.data.size(); ++i) {
        CompiledData& data = compiled_.data[i];
        const QStringList& columns = data.table.columns;
        // The first row of a file with no header is taken for one, and may hold a password.
        const bool has_names =
            std::ranges::any_of(columns, [&](const QString& each) { return used.contains(each.toLower()); });
        for (const QString& column : columns) {
            if (!is_stepped_[i] && dealt.contains(column) && used.contains(column.toLower())) {
                return bad_input(
                    QObject::tr(
                        "An earlier data file has the column \"%1\" too. Rename one, or give \"columns\".")
                        .arg(column.left(40)),
                    data_key(plan_.data, i) + ".file");
            }
            if (!is_stepped_[i]) {
                dealt << column;
            }
            data.values.push_back(scope.varying[column] = place_for(column, scope));
            // Spreadsheets capitalise headers, so ${user} finds the column User too.
            scope.varying.emplace(column.toLower(), data.values.back());
            scope.given << column << column.toLower();
            if (!has_names) {
                scope.unlisted << column << column.toLower();
            }
        }
    }
    return {};
}

void ValueLayout::add_names(const Node& root, Scope& scope) {
    for (const QString& name : names_given_within(root)) {
        if (!scope.varying.contains(name)) {
            scope.varying[name] = place_for(name, scope);
        }
    }
}

Result<std::optional<std::size_t>> ValueLayout::data_dealing(std::size_t value) const {
    for (std::size_t i = 0; i < compiled_.data.size(); ++i) {
        const CompiledData& data = compiled_.data[i];
        if (const auto column = std::ranges::find(data.values, value); column != data.values.end()) {
            if (const auto whole = check_column(data.table, column - data.values.begin(), data.source);
                !whole) {
                return bad_input(whole.error().message, data_key(plan_.data, i) + ".file");
            }
            if (!is_stepped_[i]) {
                return i;
            }
        }
    }
    return std::nullopt;
}

Request ValueLayout::with_shared_headers(Request request, const Node& root, const Scope& scope) const {
    const auto is_to_come = [&](const Placeholder& each) {
        return given_anywhere_.contains(each.name) && !scope.given.contains(each.name) &&
               !scope.fixed.contains(each.name);
    };
    const auto add = [&](const std::vector<Header>& shared) {
        auto place = request.headers.begin();
        for (const Header& header : shared) {
            // A form or a file states its own type.
            if (!has_header(request.headers, qPrintable(header.name)) &&
                (!header.is("Content-Type") || std::holds_alternative<TextBody>(request.body)) &&
                std::ranges::none_of(placeholders_in(header.value), is_to_come)) {
                place = request.headers.insert(place, header) + 1;
            }
        }
    };
    if (const auto* scenario = root.as<Scenario>()) {
        add(scenario->headers);
    }
    add(plan_.headers);
    return request;
}

} // namespace kneepoint
