#pragma once

#include "core/report/report.h"

namespace kneepoint {

struct TestCase {
    QString name;
    std::optional<bool> passed;
    QString message;
};

/// `whole`, then a case for each threshold. CI systems track a case by its name, so a name is not translated
/// and holds no measurement.
std::vector<TestCase> cases_of(TestCase whole, const std::vector<ThresholdResult>& thresholds);
QByteArray suite_xml(const RunInfo& info, const std::vector<TestCase>& cases, const QString& summary);

/// One test case for the run, and one for each threshold. One that cannot be judged is an error.
QByteArray junit_xml(const Report& report);
/// For a run that could not start.
QByteArray junit_xml(const QString& name, const Error& error);

} // namespace kneepoint
