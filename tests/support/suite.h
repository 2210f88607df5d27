#pragma once

#include <QObject>

namespace kneepoint::test {

/// Registers the suite of `tests/FOLDER/NAME_test.cpp` under NAME.
bool register_suite(const char* file, QObject* (*make)()) noexcept;

/// Runs the suite that the first argument names, and gives the other arguments to Qt Test.
int run_suite();

} // namespace kneepoint::test

/// Ends each `*_test.cpp`. The suites of one folder share a program, which links faster than one each.
#define KNEEPOINT_SUITE(Suite)                                                                               \
    const bool is_registered = register_suite(__FILE__, []() -> QObject* { return new Suite(); });
