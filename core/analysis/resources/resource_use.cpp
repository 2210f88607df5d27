#include "core/analysis/resources/resource_use.h"

#include "core/plan/known_resources.h"

#include <algorithm>
#include <cmath>

namespace kneepoint {
namespace {

struct ParsedRule {
    ResourceRule rule;
    /// In the order of `resource_figures`.
    std::array<MetricExpression, resource_figures.size()> figures;
    MetricExpression unless;
    /// A Prometheus server says by `instance` which machine a series is of.
    QStringList labels;
};

constexpr std::array traces_of_figures{&ResourceUse::used, &ResourceUse::limit, &ResourceUse::waiting,
                                       &ResourceUse::refused, &ResourceUse::throttled};

std::vector<ParsedRule> parsed_rules(const std::vector<ResourceRule>& rules) {
    const auto parse = [](const QString& text) {
        return parse_metric_expression(text).value_or(MetricExpression());
    };
    std::vector<ParsedRule> all;
    for (const ResourceRule& rule : rules) {
        ParsedRule& parsed =
            all.emplace_back(ParsedRule{rule, {}, parse(rule.unless), labels_in_name(rule) << "instance"});
        std::ranges::transform(resource_figures, parsed.figures.begin(),
                               [&](const auto& figure) { return parse(rule.*figure.second); });
    }
    return all;
}

bool has_value(const MetricTrace& trace) {
    return std::ranges::any_of(trace, [](double value) { return !std::isnan(value); });
}

bool is_ever_above(const MetricTrace& trace, double level) {
    return std::ranges::any_of(trace, [&](double value) { return value > level; });
}

/// The sets of label values that the rule's first figure has.
std::vector<Labels> groups_of(const ParsedRule& parsed, const MetricEvaluator& evaluator) {
    constexpr std::size_t max_groups = 200;
    const auto* const first = std::ranges::find_if(
        parsed.figures, [](const MetricExpression& each) { return !selectors_in(each).empty(); });
    std::vector<Labels> groups;
    for (const MetricExpression* selector :
         first == parsed.figures.end() ? std::vector<const MetricExpression*>() : selectors_in(*first)) {
        for (const WatchedMetric* metric : evaluator.matches(*selector)) {
            Labels group;
            for (const QString& label : parsed.labels) {
                group[label] = metric->labels.value(label);
            }
            if (groups.size() < max_groups && std::ranges::count(groups, group) == 0) {
                groups.push_back(group);
            }
        }
    }
    return groups;
}

/// A container's `id` is a long path, so one that has names is called by those.
QString name_in(QString name, const Labels& group, const Labels& all_labels) {
    for (const auto& [label, value] : group.asKeyValueRange()) {
        QStringList better{all_labels.value("pod"), all_labels.value("container", all_labels.value("name"))};
        better.removeAll(QString());
        name.replace('{' + label + '}', label == "id" && !better.isEmpty() ? better.join('/') : value);
    }
    return name.simplified();
}

ResourceUse use_of(const ParsedRule& parsed, const Labels& group, const QString& source,
                   const MetricEvaluator& evaluator) {
    const QString instance = group["instance"];
    ResourceUse use{.rule = parsed.rule,
                    .source = instance.isEmpty() ? source : source + ": " + instance,
                    .spacing_s = 0};
    for (std::size_t i = 0; i < parsed.figures.size(); ++i) {
        MetricTrace& trace = use.*traces_of_figures.at(i) = evaluator.evaluate(parsed.figures.at(i), group);
        if (&trace == &use.limit) {
            // Sources write "no limit" as 0, as -1 or as a huge number.
            constexpr double unlimited = 2e9;
            const double highest = is_taken_in_turns(parsed.rule.kind) ? unlimited : unlimited * 1e6;
            std::ranges::replace_if(
                trace, [&](double limit) { return limit <= 0 || limit > highest; }, NAN);
        }
        trace.resize(has_value(trace) ? trace.size() : 0);
        for (const MetricExpression* selector : selectors_in(parsed.figures.at(i))) {
            for (const WatchedMetric* metric : evaluator.matches(*selector, group)) {
                use.name = use.name.isEmpty() ? name_in(parsed.rule.name, group, metric->labels) : use.name;
                use.spacing_s = use.metrics.empty() ? metric->spacing_s() : use.spacing_s;
                use.metrics.push_back(metric->text());
            }
        }
    }
    return use;
}

/// Leaves out what has no limit to meet, such as an unlimited pool, and what was idle, such as a spare disk.
bool is_worth_listing(const ResourceUse& use) {
    const ResourceRule& rule = use.rule;
    const bool has_sign = is_ever_above(use.waiting, 0) || is_ever_above(use.refused, 0);
    if (rule.role == ResourceRule::Role::Symptom || rule.kind == ResourceKind::Disk ||
        rule.kind == ResourceKind::Network) {
        constexpr double idle = 0.02;
        return rule.used.isEmpty() ? has_sign : is_ever_above(use.utilisation(), idle);
    }
    if (rule.role == ResourceRule::Role::Hint) {
        // A guessed limit that is passed was none.
        constexpr double passed = 1.3;
        constexpr int odd_readings = 2;
        return !use.used.empty() &&
               std::ranges::count_if(use.used, [](double used) { return used > passed; }) <= odd_readings;
    }
    return rule.limit.isEmpty()
               ? !use.used.empty() || !use.waiting.empty() || !use.refused.empty()
               : !use.used.empty() && (!use.limit.empty() || (has_sign && is_taken_in_turns(rule.kind)));
}

} // namespace

MetricTrace ResourceUse::utilisation() const {
    MetricTrace shares(std::min(used.size(), limit.size()));
    std::ranges::transform(used, limit, shares.begin(), [](double own, double most) {
        return std::isnan(own / most) ? NAN : std::clamp(own / most, 0.0, 1.0);
    });
    return shares;
}

std::vector<ResourceUse> find_resources(const MetricSource& source,
                                        const std::vector<ResourceRule>& own_rules, const TimeGrid& grid,
                                        Gaps gaps) {
    static const std::vector<ParsedRule> known = parsed_rules(known_resources());
    const std::vector<ParsedRule> own = parsed_rules(own_rules);
    const MetricEvaluator evaluator(source, grid, gaps);
    std::vector<ResourceUse> found;
    for (const std::vector<ParsedRule>* rules : {&own, &known}) {
        for (const ParsedRule& parsed : *rules) {
            for (const Labels& group : groups_of(parsed, evaluator)) {
                if (ResourceUse use = use_of(parsed, group, source.name, evaluator);
                    is_worth_listing(use) && !has_value(evaluator.evaluate(parsed.unless, group))) {
                    found.push_back(std::move(use));
                }
            }
        }
    }
    return found;
}

} // namespace kneepoint
