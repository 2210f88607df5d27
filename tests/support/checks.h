#pragma once

#include "core/engine/try_once.h"
#include "core/run/execute.h"
#include "tests/support/plans.h"
#include "tests/support/suite.h"

#include <QTest>

#define VERIFY_OK(result) QVERIFY2((result).has_value(), (result) ? "" : qPrintable((result).error().message))

#define VERIFY_NEAR(actual, expected, tolerance)                                                             \
    QVERIFY2(std::abs((actual) - (expected)) <= (tolerance),                                                 \
             qPrintable(QString("%1 against %2").arg(actual).arg(expected)))

#define VERIFY_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(QString(text)))

// Qt's own give up after 5 s, which a busy machine can use up.
#undef QTRY_VERIFY
#undef QTRY_COMPARE
#define QTRY_VERIFY(condition) QTRY_VERIFY_WITH_TIMEOUT(condition, kneepoint::test::hang_ms)
#define QTRY_COMPARE(actual, expected) QTRY_COMPARE_WITH_TIMEOUT(actual, expected, kneepoint::test::hang_ms)

namespace kneepoint::test {

/// Whatever a test waits for longer than this has hung.
constexpr int hang_ms = 60'000;

/// The message of a failure, and an empty string for a success.
template <typename T>
QString fault_of(const Result<T>& result) {
    return result ? QString() : result.error().message;
}

Profile profile(const QString& points);
Plan plan_for(const QString& url, const QString& points);
/// One user, who leaves after so many VUs. However late they are, no two overlap.
Plan one_after_another(const QString& url, int vus);

/// From a plan's JSON, in which single quotes stand for double ones and `@` at the start of a URL for
/// `origin`.
Plan plan_of(QString json, const QString& origin, const QString& folder = {});

/// Runs the plan to its end. A plan that cannot run ends the test program.
SharedReport run(const Plan& plan, const RunOptions& options = {});

/// The report without the doubts that a busy machine raises, for a verdict that rests on no timing.
SharedReport as_if_on_time(const SharedReport& report);

/// The last response of a trial of the first scenario.
TriedRequest tried(const Plan& plan);

/// `planned = sent + dropped`, `sent = ok + failed`, and the seconds add up to the totals.
bool accounts_for_every_vu(const Run& run);

/// A file of other people's, beside the source tree. It may well be absent.
QString shared_file(const QString& name);
QString source_file(const QString& name);

QByteArray read_file(const QString& path);
/// A failure ends the test program.
void put_file(const QString& path, const QByteArray& content);

/// The cells of one column of a CSV report, with NaN for an empty one.
std::vector<double> csv_column(const QByteArray& csv, const QByteArray& name);
double sum(const std::vector<double>& values);

} // namespace kneepoint::test
