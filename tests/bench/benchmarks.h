#pragma once

#include <QString>

namespace kneepoint::bench {

void report(const QString& measure, const QString& value);

void cpu();
void scenario();
void agents();
void pacing();
void memory();
void long_run();
/// In a process of its own, so that its memory can be measured.
void feed_one_day(const QString& path);
void window();
void editing();
void models();
void accuracy();
void servers();
void causes();
void watching_cost();
void recovery();
/// The figures of real time that only an idle machine gets right, which the tests only bound.
void live();
void access_logs();
void streams();
void protocols();
void llama();
void jmeter_results();
/// In a process of its own, likewise.
void import_results(const QString& path, const QString& store_path);

} // namespace kneepoint::bench
