#include "core/report/junit.h"

#include "core/base/format.h"
#include "core/base/markup_text.h"
#include "core/plan/masking.h"
#include "core/report/summary_text.h"

#include <QObject>
#include <QXmlStreamWriter>

namespace kneepoint {

QByteArray suite_xml(const RunInfo& info, const std::vector<TestCase>& cases, const QString& summary) {
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    const auto open_suite = [&](const char* element) {
        xml.writeStartElement(element);
        xml.writeAttribute("name", fit_for_markup(info.name));
        xml.writeAttribute("tests", QString::number(cases.size()));
        xml.writeAttribute("failures", QString::number(std::ranges::count(cases, false, &TestCase::passed)));
        xml.writeAttribute(
            "errors", QString::number(std::ranges::count(cases, std::optional<bool>(), &TestCase::passed)));
        xml.writeAttribute("time", plain_number(info.observed_s, 3));
    };
    xml.setAutoFormatting(true);
    xml.writeStartDocument();
    open_suite("testsuites");
    open_suite("testsuite");
    xml.writeAttribute("timestamp", info.started.toUTC().toString("yyyy-MM-ddTHH:mm:ss"));
    for (const auto& [name, passed, message] : cases) {
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", "kneepoint." + fit_for_markup(info.name));
        xml.writeAttribute("name", fit_for_markup(name));
        xml.writeStartElement(!passed ? "error" : *passed ? "system-out" : "failure");
        if (passed != true) {
            xml.writeAttribute("message", fit_for_markup(message));
        }
        xml.writeCharacters(fit_for_markup(message));
        xml.writeEndElement();
        xml.writeEndElement();
    }
    xml.writeTextElement("system-out", fit_for_markup(summary));
    xml.writeEndDocument();
    return bytes;
}

std::vector<TestCase> cases_of(TestCase whole, const std::vector<ThresholdResult>& thresholds) {
    std::vector<TestCase> cases{std::move(whole)};
    std::ranges::transform(thresholds, std::back_inserter(cases), [](const ThresholdResult& each) {
        return TestCase{shareable(text_of(each.threshold)), each.passed, describe(each)};
    });
    return cases;
}

QByteArray junit_xml(const Report& report) {
    const FixedLocale for_a_file;
    const TestCase whole{"run", report.run.totals.completed_here.ok() > 0,
                         word_verdict(report.run, report).whole()};
    return suite_xml(report.run.info, cases_of(whole, report.thresholds), summary_text(report));
}

QByteArray junit_xml(const QString& name, const Error& error) {
    return suite_xml({name, QDateTime::currentDateTime()}, {{"run", std::nullopt, error.message}}, {});
}

} // namespace kneepoint
