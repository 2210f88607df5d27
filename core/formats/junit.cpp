#include "core/formats/junit.h"

#include "core/base/format.h"
#include "core/formats/summary_text.h"

#include <QObject>
#include <QRegularExpression>
#include <QXmlStreamWriter>

namespace kneepoint {
namespace {

struct TestCase {
    QString name;
    std::optional<bool> passed;
    QString message;
};

/// XML 1.0 has no way to write these.
QString for_xml(QString text) {
    return text.replace(QRegularExpression(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])"), "?");
}

QByteArray suite_xml(const RunInfo& info, const std::vector<TestCase>& cases, const QString& summary) {
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    const auto open_suite = [&](const char* element) {
        xml.writeStartElement(element);
        xml.writeAttribute("name", for_xml(info.name));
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
        xml.writeAttribute("classname", "kneepoint." + for_xml(info.name));
        xml.writeAttribute("name", for_xml(name));
        xml.writeStartElement(!passed ? "error" : *passed ? "system-out" : "failure");
        if (passed != true) {
            xml.writeAttribute("message", for_xml(message));
        }
        xml.writeCharacters(for_xml(message));
        xml.writeEndElement();
        xml.writeEndElement();
    }
    xml.writeTextElement("system-out", for_xml(summary));
    xml.writeEndDocument();
    return bytes;
}

} // namespace

QByteArray junit_xml(const Report& report) {
    // Pipelines follow a case by its name, so that is in no language and holds no measurement.
    std::vector<TestCase> cases{{"run", report.run.totals.completed_here.ok() > 0, report.wording.whole()}};
    std::ranges::transform(report.thresholds, std::back_inserter(cases), [](const ThresholdResult& each) {
        return TestCase{text_of(each.threshold), each.passed, describe(each)};
    });
    return suite_xml(report.run.info, cases, summary_text(report));
}

QByteArray junit_xml(const QString& name, const Error& error) {
    return suite_xml({name, QDateTime::currentDateTime()}, {{"run", std::nullopt, error.message}}, {});
}

} // namespace kneepoint
