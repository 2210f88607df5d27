#include "core/monitor/metric_ledger.h"

#include "core/base/format.h"
#include "core/base/printable.h"
#include "core/plan/masking.h"
#include "core/plan/metric_expression.h"

#include <algorithm>
#include <cmath>

namespace kneepoint {
namespace {

constexpr int max_series = 6000;
/// Of those, the ones that no resource needs.
constexpr int max_other_series = 2000;
constexpr int longest_text = 200;

} // namespace

MetricLedger::MetricLedger(const std::vector<ResourceRule>& rules, QStringList secrets)
    : wanted_{"process_start_time_seconds"}, secrets_(std::move(secrets)) {
    for (const ResourceRule& rule : rules) {
        for (const QString& text :
             {rule.used, rule.limit, rule.waiting, rule.refused, rule.throttled, rule.unless}) {
            const MetricExpression expression = parse_metric_expression(text).value_or(MetricExpression());
            for (const MetricExpression* selector : selectors_in(expression)) {
                wanted_ << selector->metric;
            }
        }
    }
}

std::optional<int> MetricLedger::find(const QByteArray& key) const {
    const auto found = by_key_.constFind(key);
    return found == by_key_.cend() ? std::nullopt : std::optional(*found);
}

bool MetricLedger::admits(const QString& name) {
    const bool is_wanted = wanted_.contains(name);
    // A histogram's `_sum` and `_count` give its exact mean, at a fraction of its buckets' size.
    if (!is_wanted && (name.endsWith(u"_bucket") || name.endsWith(u"_created") || name.endsWith(u"_info"))) {
        return false;
    }
    const bool has_room = std::ssize(states_) < max_series && (is_wanted || others_ < max_other_series);
    is_cut_ = is_cut_ || !has_room;
    return has_room;
}

QString MetricLedger::shown(const QString& label_value) {
    auto found = shown_values_.constFind(label_value);
    if (found == shown_values_.cend()) {
        const QString text = printable(shareable(label_value.left(longest_text), secrets_));
        // Values that differ must go on differing, or two resources would become one.
        found = shown_values_.insert(
            label_value,
            text == label_value ? text : QString("%1 (%2)").arg(text, QString::number(shown_values_.size())));
    }
    return *found;
}

std::optional<int> MetricLedger::number_of(MetricName name, const QByteArray& key) {
    constexpr int max_labels = 30;
    // An empty label is one that is not there.
    name.labels.removeIf([](const Labels::iterator& each) { return each.value().isEmpty(); });
    const QString identity = name.text();
    if (!by_name_.contains(identity)) {
        if (name.labels.size() > max_labels || identity.size() > qsizetype{max_labels} * longest_text ||
            !admits(name.name)) {
            return std::nullopt;
        }
        by_name_[identity] = static_cast<int>(states_.size());
        others_ += wanted_.contains(name.name) ? 0 : 1;
        states_.push_back({name.is_counter, name.name.endsWith("process_start_time_seconds")});
        MetricName& added = reading_.added.emplace_back(
            MetricName{printable(name.name.left(longest_text)), {}, name.is_counter});
        for (const auto& [label, value] : name.labels.asKeyValueRange()) {
            added.labels[printable(label.left(longest_text))] = shown(value);
        }
    }
    if (!key.isEmpty() && by_key_.size() < 2 * qsizetype{max_series}) {
        // A deep copy, since the key is a view of the page.
        by_key_[QByteArray(key.constData(), key.size())] = by_name_[identity];
    }
    return by_name_[identity];
}

void MetricLedger::put(int metric, double value, std::optional<double> time_s) {
    State& state = states_[metric];
    has_values_ = true;
    if (time_s ? *time_s <= state.time_s : state.is_present) {
        return;
    }
    value = std::isfinite(value) ? value : NAN;
    if (std::isfinite(state.value) && std::isfinite(value) && value != state.value) {
        // A start time is worked out from the boot time, which wobbles by up to a second.
        has_new_start_ =
            has_new_start_ || (state.is_start_time && !time_s && std::abs(value - state.value) > 1);
        changed_counters_ += state.is_counter && !time_s ? 1 : 0;
        fallen_counters_ += state.is_counter && !time_s && value < state.value ? 1 : 0;
    }
    state = {state.is_counter,
             state.is_start_time,
             time_s.has_value(),
             true,
             value,
             time_s.value_or(state.time_s)};
    reading_.entries.push_back({{time_s.value_or(NAN), value}, metric});
}

void MetricLedger::put(MetricName name, double value) {
    if (const auto metric = number_of(std::move(name))) {
        put(*metric, value);
    }
}

/// A few counters of a large page fall by themselves, such as the kernel's time in `iowait`.
Reading::Trouble MetricLedger::judge_counters() {
    constexpr std::size_t remembered = 20;
    constexpr int too_many_restarts = 3;
    const int fallen = std::exchange(fallen_counters_, 0);
    const int changed = std::exchange(changed_counters_, 0);
    falls_.push_back(std::exchange(has_new_start_, false) || (fallen > 0 && 3 * fallen >= changed));
    if (falls_.size() > remembered) {
        falls_.pop_front();
    }
    return std::ranges::count(falls_, true) >= too_many_restarts ? Reading::Trouble::Refused
           : falls_.back()                                       ? Reading::Trouble::Restarted
                                                                 : Reading::Trouble::None;
}

Reading MetricLedger::take(double time_s) {
    Reading reading = std::exchange(reading_, {});
    has_values_ = false;
    for (Reading::Entry& entry : reading.entries) {
        entry.time_s = std::isnan(entry.time_s) ? time_s : entry.time_s;
    }
    for (int metric = 0; State & state : states_) {
        if (!std::exchange(state.is_present, false) && !state.has_own_times && !std::isnan(state.value)) {
            state.value = NAN;
            reading.entries.push_back({{time_s, NAN}, metric});
        }
        ++metric;
    }
    reading.trouble = judge_counters();
    if (reading.trouble == Reading::Trouble::Refused) {
        return {.trouble = reading.trouble,
                .reason = QObject::tr(
                    "its counters jump up and down, so several processes answer in turn or it keeps "
                    "restarting. Watch each at an address of its own")};
    }
    if (reading.trouble == Reading::Trouble::Restarted) {
        reading.reason = QObject::tr("it restarted");
    } else if (is_cut_ && !std::exchange(was_cut_, true)) {
        reading.trouble = Reading::Trouble::Cut;
        reading.reason =
            QObject::tr("it has too many series. Up to %1 are kept for resources, and the first %2 others")
                .arg(format_count(max_series - max_other_series), format_count(max_other_series));
    }
    return reading;
}

} // namespace kneepoint
