#pragma once

#include <QString>

namespace kneepoint::bench {

void report(const QString& measure, const QString& value);

void engine();
void window();
void models();
void accuracy();
void servers();

} // namespace kneepoint::bench
