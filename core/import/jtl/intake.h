#pragma once

#include "core/import/jtl/labels.h"
#include "core/import/jtl/spool.h"
#include "core/import/jtl/values.h"
#include "core/metrics/run_info.h"

namespace kneepoint::jtl {

/// Everything that the single pass over a file's text finds. The CSV and XML readers fill it.
class Intake {
public:
    /// Fails for a value that would make the figures wrong. A row with no timestamp is only skipped.
    Result<> take(const Fields& fields, qint64 line);
    /// Skips a row that is not a sample. Fails once too many are skipped to trust the rest.
    Result<> skip(const QString& fault, qint64 line);
    void leave_out_cut_transaction(const Fields& fields);
    /// Call after the last row. Fails unless the file gave usable samples.
    Result<> check() const;

    struct Failure {
        Record record;
        QString reason;
    };

    Spool spool;
    Labels labels;
    Nesting nesting;
    StampParser stamps;
    /// A few examples of each cause, with their timestamps as written.
    std::vector<Failure> failures;
    /// The thousands separator, in case a spreadsheet added one.
    char group_mark = ',';

    std::int64_t sub_samples = 0;
    std::int64_t empty_transactions = 0;
    std::int64_t cut_transactions = 0;
    std::int64_t rows_passed_over = 0;
    qint64 first_line_passed_over = 0;
    /// The greatest common divisor of the timestamps.
    std::int64_t stamp_unit_ms = 0;
    KnownTraffic known{false, false, false};
    bool has_thread_counts = false;
    bool judged_by_code = false;
    bool cut_short = false;
    bool lacks_header = false;

private:
    Result<Sample> read(const Fields& fields, std::int64_t stamp_ms);
    Result<> keep(const Sample& sample);
    void read_traffic(const Fields& fields, Record& record);
    void keep_example(const Record& record, const Fields& fields);
    tl::unexpected<Error> too_damaged() const;

    QString first_fault_;
};

tl::unexpected<Error> fault_at(qint64 line, const QString& fault);
tl::unexpected<Error> not_results();
tl::unexpected<Error> ruined_stamp(qint64 line, std::string_view stamp);

} // namespace kneepoint::jtl
