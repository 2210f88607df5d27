#include "core/metrics/readings.h"

#include "core/base/cbor.h"
#include "core/base/format.h"
#include "core/plan/limits.h"

#include <QCborArray>
#include <QCborMap>
#include <QObject>
#include <QtEndian>

#include <algorithm>
#include <array>
#include <cmath>

namespace kneepoint {
namespace {

using Trouble = Reading::Trouble;

void add_sample(WatchedMetric& metric, MetricSample sample) {
    QList<MetricSample>& all = metric.samples;
    // A source with a cache repeats a sample, with its old time.
    if (!all.isEmpty() && sample.time_s <= all.constLast().time_s) {
        return;
    }
    const auto is_same = [&](qsizetype back) {
        const double old = all.at(all.size() - back).value;
        return old == sample.value || (std::isnan(old) && std::isnan(sample.value));
    };
    if (all.size() >= 2 && is_same(1) && is_same(2)) {
        all.last() = sample;
    } else {
        all.append(sample);
    }
    ++metric.times_read;
}

void note_trouble(MetricSource& source, const Reading& reading) {
    if (!source.troubles.isEmpty() && source.troubles.constLast().kind == reading.trouble &&
        source.troubles.constLast().to_s == source.read_until_s) {
        source.troubles.last().to_s = reading.to_s;
    } else if (reading.trouble != Trouble::None) {
        source.troubles.append({reading.trouble, reading.from_s, reading.to_s, reading.reason});
    }
    source.read_until_s = reading.to_s;
}

/// "from 12 s to 17 s, and 2 more times"
QString times_of(const QList<SourceTrouble>& alike) {
    const double from_s = std::max(0.0, std::floor(alike.first().from_s));
    const double to_s = std::ceil(alike.first().to_s);
    const QString first =
        to_s <= 0 ? QObject::tr("before the load")
        : to_s - from_s <= 1
            ? QObject::tr("at %1").arg(format_duration(from_s))
            : QObject::tr("from %1 to %2").arg(format_duration(from_s), format_duration(to_s));
    return alike.size() == 1   ? first
           : alike.size() == 2 ? QObject::tr("%1, and once more").arg(first)
                               : QObject::tr("%1, and %2 more times").arg(first).arg(alike.size() - 1);
}

/// One member of every entry, as little-endian doubles. Like values side by side compress best.
template <typename Member>
QByteArray packed_column(const std::vector<Reading::Entry>& entries, Member member) {
    QByteArray bytes(std::ssize(entries) * qsizetype{sizeof(double)}, 0);
    for (char* place = bytes.data(); const Reading::Entry& entry : entries) {
        qToLittleEndian<double>(entry.*member, std::exchange(place, place + sizeof(double)));
    }
    return bytes;
}

} // namespace

QString MetricName::text() const {
    QStringList pairs;
    for (const auto& [label, value] : labels.asKeyValueRange()) {
        pairs << label + "=\"" + value + '"';
    }
    return pairs.isEmpty() ? name : name + '{' + pairs.join(',') + '}';
}

double WatchedMetric::spacing_s() const {
    return times_read < 2
               ? 0
               : (samples.last().time_s - samples.first().time_s) / static_cast<double>(times_read - 1);
}

bool add_reading(std::vector<MetricSource>& sources, const Reading& reading) {
    if (reading.source < 0 || reading.source >= limits::monitors) {
        return false;
    }
    const qsizetype count =
        (reading.source < std::ssize(sources) ? sources[reading.source].metrics.size() : 0) +
        std::ssize(reading.added);
    if (std::ranges::any_of(reading.entries, [&](const Reading::Entry& each) {
            return each.metric < 0 || each.metric >= count;
        })) {
        return false;
    }
    sources.resize(std::max<std::size_t>(sources.size(), reading.source + 1));
    MetricSource& source = sources[reading.source];
    source.name = reading.source_name;
    note_trouble(source, reading);
    if (reading.trouble == Trouble::Refused) {
        source.metrics.clear();
        source.troubles.remove(0, source.troubles.size() - 1);
        return true;
    }
    if (reading.trouble != Trouble::None && reading.trouble != Trouble::Cut) {
        for (WatchedMetric& metric : source.metrics) {
            add_sample(metric, {reading.from_s, NAN});
        }
    }
    for (const MetricName& name : reading.added) {
        source.metrics.append({name});
    }
    for (const Reading::Entry& entry : reading.entries) {
        add_sample(source.metrics[entry.metric], entry);
    }
    return true;
}

QStringList describe_troubles(const MetricSource& source) {
    QStringList sentences;
    for (const auto& [kind, words] :
         {std::pair(Trouble::Refused, QObject::tr("The monitor \"%1\" is left out: %3.")),
          {Trouble::Failed, QObject::tr("The monitor \"%1\" has a gap %2: %3.")},
          {Trouble::Late, QObject::tr("The monitor \"%1\" has a gap %2: %3.")},
          {Trouble::Restarted, QObject::tr("The monitor \"%1\" has a gap %2: %3.")},
          {Trouble::Cut, QObject::tr("The monitor \"%1\" is incomplete: %3.")}}) {
        QList<SourceTrouble> alike = source.troubles;
        if (alike.removeIf([wanted = kind](const SourceTrouble& each) { return each.kind != wanted; });
            !alike.isEmpty()) {
            const bool has_nothing = kind == Trouble::Failed && source.metrics.isEmpty();
            const QString sentence =
                has_nothing ? QObject::tr("The monitor \"%1\" gave no figures: %3.") : words;
            sentences << (sentence.contains("%2")
                              ? sentence.arg(source.name, times_of(alike), alike.first().reason)
                              : sentence.arg(source.name, alike.first().reason));
        }
    }
    return sentences;
}

QByteArray encode_reading(const Reading& reading) {
    QCborArray added;
    for (const MetricName& each : reading.added) {
        QCborMap labels;
        for (const auto& [label, value] : each.labels.asKeyValueRange()) {
            labels[label] = value;
        }
        added.append(QCborArray{each.name, labels, each.is_counter});
    }
    const QCborArray all{reading.source,
                         reading.source_name,
                         reading.from_s,
                         reading.to_s,
                         static_cast<int>(reading.trouble),
                         reading.reason,
                         added,
                         packed_column(reading.entries, &Reading::Entry::metric),
                         packed_column(reading.entries, &Reading::Entry::time_s),
                         packed_column(reading.entries, &Reading::Entry::value)};
    return qCompress(all.toCborValue().toCbor(), 1);
}

std::optional<Reading> decode_reading(const QByteArray& bytes) {
    const QCborValue all = QCborValue::fromCbor(qUncompress(bytes));
    const qint64 source = integer_in(all[0], -1);
    const qint64 trouble = integer_in(all[4], -1);
    const std::array columns{all[7].toByteArray(), all[8].toByteArray(), all[9].toByteArray()};
    const auto is_time = [](double time_s) { return std::abs(time_s) < 1e12; };
    if (source < 0 || source >= limits::monitors || trouble < 0 ||
        trouble > static_cast<int>(Trouble::Refused) || !is_time(all[2].toDouble(NAN)) ||
        !is_time(all[3].toDouble(NAN)) || columns[0].size() != columns[1].size() ||
        columns[0].size() != columns[2].size()) {
        return std::nullopt;
    }
    Reading reading{static_cast<int>(source),      all[1].toString(), all[2].toDouble(), all[3].toDouble(),
                    static_cast<Trouble>(trouble), all[5].toString()};
    for (const QCborArray added = all[6].toArray(); const QCborValue each : added) {
        MetricName& name = reading.added.emplace_back(MetricName{each[0].toString(), {}, each[2].toBool()});
        for (const QCborMap labels = each[1].toMap(); const auto& [label, value] : labels) {
            name.labels[label.toString()] = value.toString();
        }
    }
    constexpr qsizetype width = sizeof(double);
    for (qsizetype place = 0; place + width <= columns[0].size(); place += width) {
        const auto cell = [&](std::size_t column) {
            return qFromLittleEndian<double>(columns.at(column).constData() + place);
        };
        if (!(cell(0) >= 0 && cell(0) < INT32_MAX && is_time(cell(1)))) {
            return std::nullopt;
        }
        reading.entries.push_back({{cell(1), cell(2)}, static_cast<int>(cell(0))});
    }
    return reading;
}

} // namespace kneepoint
