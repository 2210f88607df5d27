#pragma once

#include <QString>

namespace kneepoint::bench {

void report(const QString& measure, const QString& value);

void engine();
void window();

} // namespace kneepoint::bench
