#pragma once

#include "core/plan/request.h"

/// Writes the elements of a JMeter plan.
namespace kneepoint::test::jmx_text {

struct Threads {
    int count = 1;
    int ramp_s = 0;
    int loops = -1;
    int duration_s = 100;
};

QString settings(const NamedTexts& values);
QString nested(const QString& name, const QString& inside);
QString element(const QString& type, const QString& properties = {}, const QString& children = {},
                const QString& name = "x");
QString pairs(const QString& list, const QString& prefix, const NamedTexts& values, bool encode = true);
QString sampler(const QString& path, const QString& children = {}, const QString& more = {});
QString arguments(const NamedTexts& values, bool encode = true);
QString headers(const NamedTexts& values);
QString variables(const NamedTexts& values);
QString group(Threads threads, const QString& children, const QString& type = "ThreadGroup");
QString loop(int count, const QString& children);
QString once(const QString& children);
QString timer(int delay_ms);
QString throughput(int per_minute, int mode);
QString assertion(const QString& field, int rule, const QStringList& tests, bool ignore_status = false);
QString regex_extractor(const QString& name, const QString& pattern, const QString& in_headers = "false");

} // namespace kneepoint::test::jmx_text
