#include "tests/support/jmx_text.h"

namespace kneepoint::test::jmx_text {

QString settings(const NamedTexts& values) {
    QString xml;
    for (const auto& [name, value] : values) {
        xml += QString("<stringProp name='%1'>%2</stringProp>").arg(name, value.toHtmlEscaped());
    }
    return xml;
}

QString nested(const QString& name, const QString& inside) {
    return "<collectionProp name='" + name + "'>" + inside + "</collectionProp>";
}

QString element(const QString& type, const QString& properties, const QString& children,
                const QString& name) {
    return '<' + type + " testname='" + name + "'>" + properties + "</" + type + "><hashTree>" + children +
           "</hashTree>\n";
}

QString pairs(const QString& list, const QString& prefix, const NamedTexts& values, bool encode) {
    QString xml;
    for (const auto& [name, value] : values) {
        xml += nested(name, settings({{prefix + ".name", name},
                                      {prefix + ".value", value},
                                      {"HTTPArgument.always_encode", encode ? "true" : "false"}}));
    }
    return nested(list, xml);
}

QString sampler(const QString& path, const QString& children, const QString& more) {
    return element("HTTPSamplerProxy",
                   settings({{"HTTPSampler.path", path}, {"HTTPSampler.use_keepalive", "true"}}) + more,
                   children, path);
}

QString arguments(const NamedTexts& values, bool encode) {
    return nested("HTTPsampler.Arguments", pairs("Arguments.arguments", "Argument", values, encode));
}

QString headers(const NamedTexts& values) {
    return element("HeaderManager", pairs("HeaderManager.headers", "Header", values));
}

QString variables(const NamedTexts& values) {
    return element("Arguments", pairs("Arguments.arguments", "Argument", values));
}

QString group(Threads threads, const QString& children, const QString& type) {
    return element(type,
                   settings({{"ThreadGroup.num_threads", QString::number(threads.count)},
                             {"ThreadGroup.ramp_time", QString::number(threads.ramp_s)},
                             {"ThreadGroup.scheduler", threads.duration_s > 0 ? "true" : "false"},
                             {"ThreadGroup.duration", QString::number(threads.duration_s)}}) +
                       nested("ThreadGroup.main_controller",
                              settings({{"LoopController.loops", QString::number(threads.loops)}})),
                   children);
}

QString loop(int count, const QString& children) {
    return element("LoopController", settings({{"LoopController.loops", QString::number(count)}}), children);
}

QString once(const QString& children) {
    return element("OnceOnlyController", {}, children);
}

QString timer(int delay_ms) {
    return element("ConstantTimer", settings({{"ConstantTimer.delay", QString::number(delay_ms)}}));
}

QString throughput(int per_minute, int mode) {
    return element("ConstantThroughputTimer",
                   QString("<doubleProp><name>throughput</name><value>%1.0</value></doubleProp><intProp "
                           "name='calcMode'>%2</intProp>")
                       .arg(per_minute)
                       .arg(mode));
}

QString assertion(const QString& field, int rule, const QStringList& tests, bool ignore_status) {
    QString list;
    for (const QString& test : tests) {
        list += settings({{"0", test}});
    }
    return element("ResponseAssertion",
                   nested("Asserion.test_strings", list) +
                       settings({{"Assertion.test_field", "Assertion.response_" + field},
                                 {"Assertion.test_type", QString::number(rule)},
                                 {"Assertion.assume_success", ignore_status ? "true" : "false"}}));
}

QString regex_extractor(const QString& name, const QString& pattern, const QString& in_headers) {
    return element("RegexExtractor", settings({{"RegexExtractor.refname", name},
                                               {"RegexExtractor.regex", pattern},
                                               {"RegexExtractor.template", "$1$"},
                                               {"RegexExtractor.useHeaders", in_headers}}));
}

} // namespace kneepoint::test::jmx_text
