#include "core/import/jtl/intake.h"

#include "core/base/csv_reader.h"
#include "core/base/format.h"
#include "core/import/jtl/limits.h"
#include "core/import/jtl/outcome.h"
#include "core/plan/limits.h"

#include <numeric>

namespace kneepoint::jtl {
namespace {

QString quoted(std::string_view value) {
    return '"' + text_of(value.substr(0, 40)).simplified() + '"';
}

QString ruin_advice() {
    return QObject::tr(
        "A spreadsheet does this when it saves the file, and the times cannot be restored. Use "
        "the file as JMeter wrote it.");
}

} // namespace

tl::unexpected<Error> fault_at(qint64 line, const QString& fault) {
    return bad_input(QObject::tr("Line %1: %2").arg(QString::number(line), fault));
}

tl::unexpected<Error> not_results() {
    return bad_input(QObject::tr("This is not a Kneepoint run, and not JMeter's results. Those are what "
                                 "`jmeter -l FILE` writes: CSV with "
                                 "the columns timeStamp and elapsed, or XML in <testResults>."));
}

tl::unexpected<Error> ruined_stamp(qint64 line, std::string_view stamp) {
    return fault_at(line,
                    QObject::tr("the timestamp %1 has lost digits. %2").arg(quoted(stamp), ruin_advice()));
}

Result<Sample> Intake::read(const Fields& fields, std::int64_t stamp_ms) {
    const auto elapsed_ms = parse_whole(fields.elapsed, group_mark);
    if (!elapsed_ms || *elapsed_ms > limits::elapsed_ms) {
        return bad_input(
            QObject::tr("the elapsed time %1 is not a whole number of milliseconds, from 0 to 24 "
                        "hours. Write it in plain digits, or remove the row.")
                .arg(quoted(fields.elapsed)));
    }
    auto ok = parse_flag(fields.success);
    if (fields.success.empty() && !fields.code.empty()) {
        const auto status = parse_whole(fields.code);
        ok = status >= 100 && status < 400;
        judged_by_code = true;
    }
    if (!ok) {
        return bad_input(
            QObject::tr("success is %1, and must be true or false. Correct the row, or have JMeter "
                        "save that field.")
                .arg(quoted(fields.success)));
    }
    if (parse_whole(fields.count, group_mark) > 1 && kind_of(fields) != Kind::Transaction) {
        return bad_input(QObject::tr("this row sums up several samples, whose own times are lost. Run JMeter "
                                     "in another mode than Statistical."));
    }
    const std::string_view threads_text =
        fields.all_threads.empty() ? fields.group_threads : fields.all_threads;
    const auto threads = threads_text.empty() ? 0 : parse_whole(threads_text, group_mark);
    if (!threads || *threads > kneepoint::limits::users) {
        return bad_input(QObject::tr("the thread count %1 is not a whole number up to %2. Correct the row.")
                             .arg(quoted(threads_text), format_count(kneepoint::limits::users)));
    }
    const auto part_ms = [&](std::string_view text, std::int64_t most) {
        return std::min(parse_whole(text, group_mark).value_or(0), most);
    };
    return Sample{fields,
                  stamp_ms,
                  *elapsed_ms,
                  part_ms(fields.idle, limits::elapsed_ms),
                  part_ms(fields.first_byte, *elapsed_ms),
                  part_ms(fields.connect, *elapsed_ms),
                  *threads,
                  *ok};
}

void Intake::read_traffic(const Fields& fields, Record& record) {
    const auto bytes = [&](std::string_view text, bool& is_known) {
        const auto count = parse_whole(text, group_mark);
        is_known = is_known || count.has_value();
        return static_cast<std::uint32_t>(std::min<std::int64_t>(count.value_or(0), UINT32_MAX));
    };
    record.bytes_in = bytes(fields.bytes_in, known.bytes_in);
    record.bytes_out = bytes(fields.bytes_out, known.bytes_out);
    known.statuses = known.statuses || !fields.code.empty();
    if (const std::int64_t status = parse_whole(fields.code).value_or(0); status >= 100 && status <= 999) {
        record.status = static_cast<std::uint16_t>(status);
    }
}

void Intake::keep_example(const Record& record, const Fields& fields) {
    constexpr std::size_t most = 20;
    constexpr int max_of_a_cause = 4;
    int alike = 0;
    for (const Failure& each : failures) {
        if (each.record.reason == record.reason) {
            alike += each.record.label == record.label ? max_of_a_cause : 1;
        }
    }
    if (alike < max_of_a_cause && failures.size() < most) {
        failures.push_back({record, reason_of(fields)});
    }
}

Result<> Intake::keep(const Sample& sample) {
    const Fields& fields = sample.text;
    if (fields.message.starts_with("Number of samples in transaction : 0,")) {
        ++empty_transactions;
        return {};
    }
    const Kind kind = kind_of(fields);
    const std::uint16_t label = labels.number_of(fields.label, kind);
    const Nesting::Place place = nesting.place(sample, label);
    if (place.is_sub_sample) {
        ++sub_samples;
        return {};
    }
    if (spool.size() >= limits::samples) {
        return bad_input(QObject::tr("There are more than %1 samples. Split the file.")
                             .arg(format_count(limits::samples)));
    }
    labels.count_row(label, sample.elapsed_ms == 0 && fields.code.empty());
    stamp_unit_ms = stamp_unit_ms == 1 ? 1 : std::gcd(stamp_unit_ms, sample.stamp_ms);
    has_thread_counts = has_thread_counts || sample.threads > 0;

    const auto narrow = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
    Record record{sample.stamp_ms,
                  narrow(sample.elapsed_ms),
                  narrow(sample.first_byte_ms),
                  narrow(sample.connect_ms),
                  place.thread,
                  narrow(sample.threads),
                  place.source,
                  label,
                  Record::Outcome::Ok,
                  0,
                  0,
                  0,
                  0};
    read_traffic(fields, record);
    if (const auto drop = sample.ok ? std::nullopt : drop_of(fields)) {
        record.outcome = Record::Outcome::Dropped;
        record.reason = static_cast<std::uint16_t>(*drop);
    } else if (!sample.ok) {
        record.outcome = Record::Outcome::Failed;
        record.reason = static_cast<std::uint16_t>(cause_of(fields));
        if (kind != Kind::Transaction) {
            keep_example(record, fields);
        }
    }
    return spool.add(record);
}

void Intake::leave_out_cut_transaction(const Fields& fields) {
    // Knowing the name gives away the transactions that were cut off before their first request.
    labels.number_of(fields.label, Kind::Transaction);
    ++cut_transactions;
}

Result<> Intake::take(const Fields& fields, qint64 line) {
    // Where timestamps are ends, a transaction that was cut off before its first request has none.
    if (fields.stamp == "0" && kind_of(fields) == Kind::Unmarked) {
        leave_out_cut_transaction(fields);
        return {};
    }
    const auto stamp_ms = stamps.parse(fields.stamp);
    if (!stamp_ms) {
        return is_truncated_timestamp(fields.stamp)
                   ? ruined_stamp(line, fields.stamp)
                   : skip(QObject::tr(
                              "%1 is not a timestamp, such as 1700000000000 or 2023-11-14 22:13:20.000.")
                              .arg(quoted(fields.stamp)),
                          line);
    }
    const auto sample = read(fields, *stamp_ms);
    return sample ? keep(*sample) : fault_at(line, sample.error().message);
}

tl::unexpected<Error> Intake::too_damaged() const {
    return fault_at(
        first_line_passed_over,
        QObject::tr("%1 Too many rows cannot be read for the figures to be trusted. Correct or remove them.")
            .arg(first_fault_));
}

Result<> Intake::skip(const QString& fault, qint64 line) {
    if (rows_passed_over++ == 0) {
        first_line_passed_over = line;
        first_fault_ = fault;
    }
    return rows_passed_over > 10'000 + spool.size() / 100 ? too_damaged() : Result<>();
}

Result<> Intake::check() const {
    if (rows_passed_over > std::min(spool.size(), 5 + spool.size() / 100)) {
        return too_damaged();
    }
    if (spool.size() == 0) {
        return bad_input(QObject::tr("There is no sample in these results. Check that the JMeter test ran."));
    }
    // Detect timestamps that a spreadsheet rounded to six digits or fewer, and then wrote out in full again.
    if (spool.size() >= 3 && stamp_unit_ms % 10'000'000 == 0) {
        return bad_input(
            QObject::tr("Every timestamp has been rounded, to hours or more. %1").arg(ruin_advice()));
    }
    if (spool.size() >= 20 && stamp_unit_ms % 60'000 == 0) {
        return bad_input(QObject::tr("Every timestamp has lost its seconds. %1").arg(ruin_advice()));
    }
    return {};
}

} // namespace kneepoint::jtl
