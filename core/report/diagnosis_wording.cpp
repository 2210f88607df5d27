#include "core/report/diagnosis_wording.h"

#include "core/base/format.h"
#include "core/report/run_tables.h"

#include <QObject>

#include <algorithm>
#include <numeric>

namespace kneepoint {
namespace {

using ResourceState = ResourceFinding::State;

QString with_capital(const QString& text) {
    // These names are spelt with a small letter wherever they stand.
    const bool keeps_case = text.startsWith("nginx") || text.startsWith("vLLM") || text.startsWith("llama");
    return keeps_case ? text : text.left(1).toUpper() + text.mid(1);
}

QString whole_percent(double share) {
    return format_count(std::llround(100 * share)) + '%';
}

QString tenths(double amount) {
    return format_number(amount < 10 ? std::round(10 * amount) / 10 : std::round(amount));
}

/// Two significant digits, since more would claim too much.
QString roughly(double load) {
    return format_number(QString::number(load, 'g', 2).toDouble());
}

/// "20 of 20", "1.9 of 2 cores", or "99%". Empty where no limit is known.
QString amount_of(const ResourceFinding& resource) {
    const ResourceFinding::Levels& levels = resource.levels;
    const ResourceKind kind = resource.use.rule.kind;
    const double used = std::min(levels.used, levels.limit);
    if (std::isnan(levels.utilisation)) {
        return std::isnan(levels.used) ? QString() : QObject::tr("%1 in use").arg(tenths(levels.used));
    }
    if (resource.use.rule.limit == "1" && kind != ResourceKind::Pool) {
        return whole_percent(levels.utilisation);
    }
    if (kind == ResourceKind::Memory || kind == ResourceKind::Network) {
        return QObject::tr("%1 of %2").arg(format_bytes(used), format_bytes(levels.limit)) +
               (kind == ResourceKind::Network ? QObject::tr(" a second") : QString());
    }
    return kind == ResourceKind::Cpu ? QObject::tr("%1 of %2 cores")
                                           .arg(format_number(std::round(100 * used) / 100),
                                                format_number(std::round(100 * levels.limit) / 100))
                                     : QObject::tr("%1 of %2").arg(tenths(used), tenths(levels.limit));
}

QStringList signs_of(const ResourceFinding& resource) {
    const ResourceFinding::Levels& levels = resource.levels;
    QStringList signs;
    if (const bool counts = is_taken_in_turns(resource.use.rule.kind) || levels.waiting > 1;
        levels.waiting >= (counts ? 0.5 : 0.1)) {
        signs << (counts ? QObject::tr("%1 waiting").arg(format_count(std::llround(levels.waiting)))
                         : QObject::tr("work waiting %1 of the time").arg(whole_percent(levels.waiting)));
    }
    if (levels.refused >= 0.1) {
        signs << QObject::tr("%1 a second turned away").arg(tenths(levels.refused));
    }
    if (levels.throttled >= 0.01) {
        signs << QObject::tr("throttling in %1 of its periods").arg(whole_percent(levels.throttled));
    }
    return signs;
}

QString value_of(const Suspect& suspect, double value) {
    using Kind = ChartedMetric::Kind;
    const ChartedMetric& metric = suspect.metric;
    return metric.kind == Kind::Span                                      ? format_latency(value)
           : metric.kind == Kind::Mean && metric.name.contains("seconds") ? format_latency(1000 * value)
           : metric.kind == Kind::Rate ? QObject::tr("%1 a second").arg(format_number(value))
                                       : format_number(value);
}

class DiagnosisWords {
public:
    DiagnosisWords(const Run& run, const Analysis& analysis)
        : run_(run), diagnosis_(analysis.diagnosis), all_(diagnosis_.resources),
          broke_(analysis.verdict.kind == Verdict::Kind::Reached) {}

    QString first() const {
        if (all_.empty()) {
            return std::ranges::all_of(run_.sources,
                                       [](const MetricSource& each) { return each.metrics.isEmpty(); })
                       ? QObject::tr("No monitor gave figures, so no cause can be named.")
                       : QObject::tr(
                             "No metric that was watched is of a known resource, so no cause can be named.");
        }
        return diagnosis_.cause ? cause(all_[*diagnosis_.cause]) : broke_ ? no_cause() : unbroken();
    }

    QStringList rest() const {
        QStringList sentences;
        if (diagnosis_.cause) {
            const ResourceFinding& cause = all_[*diagnosis_.cause];
            sentences << cause.use.rule.meaning;
            QStringList behind;
            for (const ResourceFinding& each : all_) {
                if (&each != &cause && each.use.rule.kind == ResourceKind::Pool &&
                    each.use.rule.depth < cause.use.rule.depth &&
                    (each.state == ResourceState::Full || each.state == ResourceState::Held ||
                     each.state == ResourceState::FullLater)) {
                    behind << name_of(each);
                }
            }
            sentences << (behind.isEmpty() ? QString()
                                           : QObject::tr("Requests then backed up in %1.")
                                                 .arg(number_locale().createSeparatedList(behind.mid(0, 3))));
        }
        if (diagnosis_.next && diagnosis_.cause) {
            sentences << QObject::tr("With that limit lifted, the next would be %1, %2.")
                             .arg(name_of(all_[*diagnosis_.next]), range_of(all_[*diagnosis_.next]));
        }
        if (const ResourceFinding* unseen = first_in(ResourceState::Unseen)) {
            sentences << (unseen->use.spacing_s > 2
                              ? QObject::tr("\"%1\" is read only every %2, too seldom to rule it out: hold "
                                            "the overload for longer.")
                                    .arg(unseen->use.source,
                                         format_duration(std::round(unseen->use.spacing_s)))
                              : QObject::tr("\"%1\" gave too few figures in the overload to rule it out.")
                                    .arg(unseen->use.source));
        }
        if (!diagnosis_.cause && !diagnosis_.suspects.empty()) {
            const Suspect& suspect = diagnosis_.suspects.front();
            sentences << (suspect.is_ceiling
                              ? QObject::tr(
                                    "A suspect is %1, which rose from %2 with the load and stopped at %3.")
                              : QObject::tr("A suspect is %1, which went from %2 to %3 at the knee."))
                             .arg(label_of(suspect.metric), value_of(suspect, suspect.before),
                                  value_of(suspect, suspect.after));
        }
        return sentences;
    }

private:
    QString name_of(const ResourceFinding& resource) const {
        const bool has_others = std::ranges::any_of(
            all_, [&](const ResourceFinding& each) { return each.use.source != resource.use.source; });
        return has_others ? QString("%1 (%2)").arg(resource.use.name, resource.use.source)
                          : resource.use.name;
    }

    const ResourceFinding* first_in(ResourceState state) const {
        const ResourceFinding* deepest = nullptr;
        for (const ResourceFinding& each : all_) {
            if (each.state == state && each.use.rule.role != ResourceRule::Role::Symptom &&
                (deepest == nullptr || each.use.rule.depth > deepest->use.rule.depth)) {
                deepest = &each;
            }
        }
        return deepest;
    }

    /// Memory and guessed limits are left out, since they are often high and mean little.
    const ResourceFinding* busiest(const std::function<bool(const ResourceFinding&)>& is_wanted) const {
        for (const std::size_t index : resources_by_use(diagnosis_)) {
            if (const ResourceFinding& each = all_[index];
                each.use.rule.role == ResourceRule::Role::Link && each.state == ResourceState::NotFull &&
                !std::isnan(each.levels.utilisation) && is_wanted(each)) {
                return &each;
            }
        }
        return nullptr;
    }

    static QString range_of(const ResourceFinding& resource) {
        return QObject::tr("somewhere between %1 and %2 VU/s")
            .arg(roughly(resource.would_fill_at->low), roughly(resource.would_fill_at->high));
    }

    QString cause(const ResourceFinding& resource) const {
        const QStringList signs = signs_of(resource);
        const ResourceFinding* cpu = busiest([](const ResourceFinding& each) {
            return each.use.rule.kind == ResourceKind::Cpu && each.use.rule.limit != "1";
        });
        QStringList parts{
            QObject::tr("%1 is full").arg(with_capital(name_of(resource))), amount_of(resource),
            signs.isEmpty() ? QString()
                            : QObject::tr("with %1").arg(number_locale().createSeparatedList(signs)),
            cpu == nullptr || cpu->levels.utilisation > 0.8
                ? QString()
                : QObject::tr("while %1 is at %2")
                      .arg(cpu->use.source == resource.use.source ? cpu->use.name : name_of(*cpu),
                           whole_percent(cpu->levels.utilisation))};
        parts.removeAll(QString());
        return parts.join(", ") + '.';
    }

    QString no_cause() const {
        if (const ResourceFinding* held = first_in(ResourceState::Held)) {
            constexpr double countless = 100;
            return QObject::tr("The cause is nothing that was watched. %1 filled, but only because each "
                               "request held it %2, so the limit lies behind it.")
                .arg(with_capital(name_of(*held)),
                     held->held_longer < countless && held->held_longer > 1
                         ? QObject::tr("%1 times as long").arg(roughly(held->held_longer))
                         : QObject::tr("far longer"));
        }
        if (const ResourceFinding* full = first_in(ResourceState::Unexplained)) {
            return QObject::tr("%1 was full, but may only have waited for something behind it. To tell, ramp "
                               "up more slowly, from a light load.")
                .arg(with_capital(name_of(*full)));
        }
        if (const ResourceFinding* busy = first_in(ResourceState::Unqueued)) {
            return QObject::tr("The cause is nothing that was watched. %1 was at or near its limit, but the "
                               "requests waited somewhere else.")
                .arg(with_capital(name_of(*busy)));
        }
        if (const ResourceFinding* full = first_in(ResourceState::AlwaysFull)) {
            return QObject::tr(
                       "Nothing that was watched filled at the knee. %1 was full even under light load.")
                .arg(with_capital(name_of(*full)));
        }
        if (const ResourceFinding* later = first_in(ResourceState::FullLater)) {
            return QObject::tr("Nothing that was watched was full at the knee. %1 filled only later, as "
                               "requests backed up.")
                .arg(with_capital(name_of(*later)));
        }
        const ResourceFinding* top = busiest([](const ResourceFinding&) { return true; });
        return (first_in(ResourceState::Unseen) != nullptr
                    ? QObject::tr("Nothing was seen to be full")
                    : QObject::tr("Nothing that was watched was full, so the limit is elsewhere")) +
               (top == nullptr ? "."
                               : QObject::tr(". The busiest was %1, at %2.")
                                     .arg(name_of(*top), whole_percent(top->levels.utilisation)));
    }

    QString unbroken() const {
        const auto full = std::ranges::find_if(all_, [](const ResourceFinding& each) {
            return each.full_at && each.use.rule.role == ResourceRule::Role::Link;
        });
        if (full != all_.end()) {
            return QObject::tr("%1 was full from %2 VU/s, but throughput has shown no limit.")
                .arg(with_capital(name_of(*full)), roughly(*full->full_at));
        }
        if (!diagnosis_.next) {
            return QObject::tr("Nothing that was watched was full, or rose clearly enough with the load to "
                               "say what would fill first.");
        }
        const ResourceFinding& next = all_[*diagnosis_.next];
        return QObject::tr("Nothing that was watched was full. %1 would fill first, %2. That is a rough "
                           "guess, and a limit that is not watched may come sooner.")
            .arg(with_capital(name_of(next)), range_of(next));
    }

    const Run& run_;
    const Diagnosis& diagnosis_;
    const std::vector<ResourceFinding>& all_;
    bool broke_;
};

QString finding_of(const Diagnosis& diagnosis, std::size_t index) {
    const std::array states{QString(),
                            QObject::tr("full too"),
                            QObject::tr("held up from behind"),
                            QObject::tr("full"),
                            QObject::tr("always full"),
                            QObject::tr("filled later"),
                            QObject::tr("too few figures"),
                            QObject::tr("busy, with no queue")};
    const ResourceState state = diagnosis.resources[index].state;
    return index == diagnosis.cause                                    ? QObject::tr("the cause")
           : index == diagnosis.next && state != ResourceState::Unseen ? QObject::tr("would fill next")
           : state == ResourceState::Full && !diagnosis.cause          ? QObject::tr("backed up")
                                                              : states.at(static_cast<std::size_t>(state));
}

} // namespace

QString title_of(const ResourceFinding& resource) {
    return with_capital(resource.use.name);
}

QString label_of(const ChartedMetric& metric) {
    return metric.kind == ChartedMetric::Kind::Span ? QObject::tr("\"%1\" in Server-Timing").arg(metric.name)
           : metric.kind == ChartedMetric::Kind::Mean ? QObject::tr("the mean of %1").arg(metric.name)
                                                      : metric.name;
}

QString cause_sentence(const Run& run, const Analysis& analysis) {
    return run.sources.empty() ? QString() : DiagnosisWords(run, analysis).first();
}

QString diagnosis_text(const Run& run, const Analysis& analysis) {
    return (QStringList(cause_sentence(run, analysis)) + DiagnosisWords(run, analysis).rest())
        .join(' ')
        .simplified();
}

std::vector<std::size_t> resources_by_use(const Diagnosis& diagnosis) {
    std::vector<std::size_t> order(diagnosis.resources.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
        const ResourceFinding& each = diagnosis.resources[index];
        return std::pair(index == diagnosis.cause, std::isnan(each.levels.utilisation)
                                                       ? each.peak_utilisation.value_or(0)
                                                       : each.levels.utilisation);
    });
    return order;
}

TextTable resources_table(const Analysis& analysis) {
    const Diagnosis& diagnosis = analysis.diagnosis;
    TextTable table{{QObject::tr("Resource"), QObject::tr("Source"), QObject::tr("Finding"),
                     analysis.verdict.kind == Verdict::Kind::Reached ? QObject::tr("In overload")
                                                                     : QObject::tr("At the top load"),
                     QObject::tr("Peak"), QObject::tr("Full at")},
                    {},
                    3};
    for (const std::size_t index : resources_by_use(diagnosis)) {
        const ResourceFinding& each = diagnosis.resources[index];
        const QString amount = amount_of(each).isEmpty() ? signs_of(each).value(0, "–") : amount_of(each);
        table.rows << QStringList{title_of(each),
                                  each.use.source,
                                  finding_of(diagnosis, index),
                                  amount,
                                  each.peak_utilisation ? whole_percent(*each.peak_utilisation) : "–",
                                  each.full_at ? QObject::tr("%1 VU/s").arg(format_number(*each.full_at))
                                               : "–"};
    }
    return table;
}

TextTable suspects_table(const Diagnosis& diagnosis) {
    TextTable table{{QObject::tr("Turned at the knee"), QObject::tr("Source"), QObject::tr("Light load"),
                     QObject::tr("Overload")},
                    {},
                    2};
    for (const Suspect& each : diagnosis.suspects) {
        constexpr int longest = 70;
        const QString label = label_of(each.metric);
        table.rows << QStringList{
            label.size() > longest ? label.left(longest - 1) + "…" : label, each.metric.source,
            value_of(each, each.before),
            (each.is_ceiling ? QObject::tr("stops at %1") : "%1").arg(value_of(each, each.after))};
    }
    return table;
}

TextTable server_timing_table(const Run& run) {
    TextTable table{{QObject::tr("Step"), "Server-Timing", QObject::tr("Count"), QObject::tr("Mean"), "p50",
                     "p95", QObject::tr("Step's mean")},
                    {},
                    2};
    for (std::size_t step = 0; step < std::min(run.totals.traffic.size(), step_count(run.plan)); ++step) {
        const Histogram& whole = outcomes_of(run, {false, step}).ok_latency;
        for (const auto& [name, spans] : run.totals.traffic[step].server_timing.entries()) {
            table.rows << QStringList{without_shared_origin({label_of(run.plan, {false, step})}, run.plan)
                                          .first()
                                          .simplified()
                                          .left(50),
                                      name,
                                      format_count(spans.count()),
                                      format_latency(spans.mean_ms()),
                                      format_latency(spans.percentile_ms(0.5)),
                                      format_latency(spans.percentile_ms(0.95)),
                                      whole.empty() ? "–" : format_latency(whole.mean_ms())};
        }
    }
    return table;
}

} // namespace kneepoint
